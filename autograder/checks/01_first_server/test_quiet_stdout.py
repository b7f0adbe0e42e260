"""quiet_stdout: a server that talks on the protocol's pipe."""

from mcplings.checking import check, common, for_all, numbers
from sums import expect_sum
from visible import test_quiet_stdout as visible

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool


@check(gate=True, weight=0)
@for_all(
    a=numbers.number,
    b=numbers.number,
    always=[(0, 0), (-2, 2.5), (2.5, -2), (1_234_567_890_123, 1), (1e-13, 2e-13)],
    cases=1,
)
def test_still_adds(server, a, b):
    """calculate_sum still adds."""
    expect_sum(server, a, b, "leave the tool as the starter has it")


test_quiet_at_start = visible.test_quiet_at_start


def test_quiet_at_the_end(server):
    """Nothing is printed on stdout as the server stops."""
    server.session.noise.clear()
    common.expect_clean_stdout(server)
