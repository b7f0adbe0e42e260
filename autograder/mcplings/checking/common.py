"""Checks that many exercises share. A check file names them: `test_starts = common.starts`."""

from collections.abc import Callable, Iterator, Sized
from contextlib import contextmanager

from mcplings.checking import Failure, Server, check, show
from mcplings.checking.failure import tagged
from mcplings.checking.tool_call import Call

SHORT_TIMEOUT = {"UPSTREAM_TIMEOUT": "0.2"}
"""The environment for a stall check."""
STALL_TRIES = 6


def reaching(log: Sized, send: Callable[[], Call]) -> Call:
    """A call to a stalled service, made again while it fails without adding to `log`, the service's requests.

    On a busy machine, an answer that gives up at once can take as long as one that waits. A quick try shows which."""
    before = len(log)
    for _ in range(STALL_TRIES):
        call = send()
        if len(log) > before or not call.is_error or not call.waited():
            break
    return call


@check(gate=True, weight=0, visible=True)
def starts(server: Server) -> None:
    """The server starts and answers its host."""
    if "result" not in server.session.greeting:
        raise Failure(
            sent="server/discover, and then initialize",
            received=show(server.session.greeting),
            expected="a result for one of them",
            next_step="create the server with FastMCP, which answers both",
        )


def has_tool(name: str, *parameters: str) -> Callable[[Server], None]:
    """A gate: the tool is listed, takes these parameters, and requires no others."""

    @check(gate=True, weight=0, visible=True)
    def has_tool(server: Server) -> None:
        tool = server.tool(name)
        tool.expect(
            set(tool.required) <= set(parameters) <= set(tool.parameters),
            expected=f"the parameters ({', '.join(parameters)}), and a default for any other",
            next_step="name the function's parameters as the task does: a host passes arguments by name",
            received=f"the parameters ({', '.join(tool.parameters)})",
        )

    has_tool.__doc__ = f"There is a tool {name}({', '.join(parameters)})."
    return has_tool


def stdout_is_clean(server: Server) -> None:
    """Stdout carries nothing but protocol messages."""
    expect_clean_stdout(server)


@check(weight=0)
def stdout_is_clean_unscored(server: Server) -> None:
    """Stdout carries nothing but protocol messages."""
    expect_clean_stdout(server)


def expect_clean_stdout(server: Server) -> None:
    """Ends the server, since a buffered print comes out only at exit. Those of earlier checks count too."""
    server.close()
    if noise := [*server.earlier_noise, *server.noise]:
        raise Failure(
            sent="a host's requests, and then the end of stdin",
            received=f"on stdout, among the messages: {show(noise[-1].text)}",
            expected="only JSON-RPC requests, responses and notifications on stdout, since the host parses every line",
            next_step=tagged(
                "noise_on_stdout", "send your own words to stderr: print(..., file=sys.stderr), or the logging module"
            ),
            line=noise[-1].line,
        )


@contextmanager
def advising(next_step: str) -> Iterator[None]:
    """Put this advice in place of the general kind, where a check knows the likely cause of a crash or a hang."""
    try:
        yield
    except Failure as failure:
        failure.next_step, failure.general = next_step, False
        raise
