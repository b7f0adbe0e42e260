"""quiet_stdout: a server that talks on the protocol's pipe."""

from mcplings.checking import Failure, check, common, show
from sums import expect_sum

test_starts = common.starts
test_has_tool = common.has_tool("calculate_sum", "a", "b")


@check(gate=True, weight=0)
def test_still_adds(server, rng):
    """calculate_sum still adds."""
    expect_sum(server, rng.randint(11, 400), rng.randint(11, 400) + 0.5, "leave the tool as the starter has it")


@check(visible=True)
def test_quiet_at_start(server):
    """Nothing is printed on stdout as the server starts."""
    if server.session.noise:
        raise Failure(
            sent="a host's first request",
            received=f"on stdout, ahead of the reply: {show(server.session.noise[0])}",
            expected="only JSON-RPC on stdout, since the host parses every line of it",
            next_step="print to another stream, with file=sys.stderr",
            line=server.process.last_line("stdout"),
        )


def test_quiet_at_the_end(server):
    """Nothing is printed on stdout as the server stops."""
    server.session.noise.clear()
    common.expect_clean_stdout(server)
