"""quiet_stdout: a server that talks on the protocol's pipe."""

from mcplings.checking import check, common
from sums import expect_sum
from visible import test_quiet_stdout as visible

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool


@check(gate=True, weight=0)
def test_still_adds(server, rng):
    """calculate_sum still adds."""
    expect_sum(server, rng.randint(11, 400), rng.randint(11, 400) + 0.5, "leave the tool as the starter has it")


test_quiet_at_start = visible.test_quiet_at_start


def test_quiet_at_the_end(server):
    """Nothing is printed on stdout as the server stops."""
    server.session.noise.clear()
    common.expect_clean_stdout(server)
