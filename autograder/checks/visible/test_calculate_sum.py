"""calculate_sum: the checks that students get."""

from mcplings.checking import check, common
from sums import expect_sum

test_starts = common.starts
test_has_tool = common.has_tool("calculate_sum", "a", "b")


@check(gate=True, weight=0, visible=True)
def test_two_and_three(server):
    """2 and 3 make 5."""
    expect_sum(server, 2, 3, "hint a and b as float, and return a + b; a tool's result is what it returns")
