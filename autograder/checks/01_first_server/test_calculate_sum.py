"""calculate_sum: a first tool."""

from mcplings.checking import check, common, tagged
from sums import expect_sum
from visible import test_calculate_sum as visible

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_two_and_three = visible.test_two_and_three


@check(gate=True, weight=4)
def test_whole_numbers(server, rng):
    """It adds other whole numbers."""
    for _ in range(2):
        expect_sum(server, rng.randint(11, 400), rng.randint(11, 400), "compute the result from a and b")


@check(weight=1)
def test_negatives_and_zero(server, rng):
    """It adds negative numbers and zero."""
    for a, b in [(-rng.randint(200, 400), rng.randint(1, 99)), (0, -rng.randint(1, 99)), (0, 0)]:
        expect_sum(server, a, b, "return a + b whatever their signs; 0 is a number like any other")


@check(weight=2)
def test_fractions(server, rng):
    """It adds fractions."""
    a, b = rng.randint(1, 400) + 0.25, rng.randint(1, 400) + 0.5
    expect_sum(
        server,
        a,
        b,
        tagged("integers_only", "hint a, b and the result as float, since int refuses a fraction, and do not round"),
    )


@check(weight=2)
def test_description(server):
    """The tool has a description."""
    tool = server.tool("calculate_sum")
    tool.expect(
        tool.description,
        received="no description",
        expected="a sentence from which a model can tell what the tool is for",
        next_step='add a """docstring""" as the first line of the function; a # comment is not sent',
    )


test_stdout_is_clean = common.stdout_is_clean
