"""quiet_stdout: a server that talks on the protocol's pipe."""

from mcplings.checking import check, common, for_all, numbers
from sums import expect_sum
from visible import test_quiet_stdout as visible

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool


@check(gate=True, weight=0)
def test_still_adds(server, rng):
    """calculate_sum still adds."""
    expect_sum(server, rng.randint(1, 99), rng.randint(1, 99), "leave the tool as the starter has it")


test_quiet_at_start = visible.test_quiet_at_start


@check(needs="test_quiet_at_start")
@for_all(
    a=numbers.number,
    b=numbers.number,
    always=[(0, 0), (-2, 2.5), (2.5, -2), (1_234_567_890_123, 1), (6e30, 1e29), (1e-13, 2e-13)],
    cases=0,
)
def test_any_numbers(server, a, b):
    """It still adds negative numbers, zero and fractions."""
    expect_sum(server, a, b, "leave the tool as the starter has it")


def test_quiet_at_the_end(server):
    """No stray text reaches the host at the end, when buffered prints come out too."""
    server.session.noise.clear()
    server.call("calculate_sum", a="two", b=3)  # FastMCP logs a refused call, and a log can end up on stdout.
    server.request("tools/call", {"name": "no_such_tool", "arguments": {}})
    common.expect_clean_stdout(server)
