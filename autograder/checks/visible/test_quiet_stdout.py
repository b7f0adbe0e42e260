"""quiet_stdout: the checks that students get."""

from mcplings.checking import Failure, check, common, show

test_starts = common.starts
test_has_tool = common.has_tool("calculate_sum", "a", "b")


@check(visible=True)
def test_quiet_at_start(server):
    """No stray text reaches the host ahead of the first reply."""
    if server.session.noise:
        raise Failure(
            sent="a host's first request",
            received=f"on stdout, ahead of the reply: {show(server.session.noise[0])}",
            expected="only JSON-RPC requests, responses and notifications on stdout, since the host parses every line",
            next_step="print to another stream, with file=sys.stderr",
            line=server.process.last_line("stdout"),
        )
