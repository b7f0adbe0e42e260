"""calculate_sum: a first tool."""

from mcplings.checking import check, common, for_all, numbers, tagged
from sums import expect_sum
from visible import test_calculate_sum as visible

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_two_and_three = visible.test_two_and_three

LARGE = [(-1_234_567_890_123, -1), (6 * 10**30, -(10**29))]


def positive(rng):
    return rng.randint(1, 99)


def negative(rng):
    return -abs(numbers.whole(rng)) - 1


@check(gate=True, weight=4)
@for_all(a=positive, b=positive, always=[(7, 7)], cases=3)
def test_whole_numbers(server, a, b):
    """It adds other whole numbers."""
    expect_sum(server, a, b, "compute the result from a and b")


@check(weight=1)
@for_all(a=negative, b=numbers.whole, always=[(0, 0), (0, ...), (..., 0), (4, -4), (3, -8), *LARGE], cases=3)
def test_negatives_and_zero(server, a, b):
    """It adds negative numbers and zero."""
    expect_sum(server, a, b, "return a + b whatever their signs and sizes; 0 is a number like any other")


@check(weight=2)
@for_all(a=numbers.fraction, b=numbers.number, always=[(2.5, 1), (1, 2.5), (-0.5, 0.25), (1e-13, 2e-13)], cases=6)
def test_fractions(server, a, b):
    """It adds fractions."""
    advice = "hint a, b and the result as float, since int refuses a fraction, and do not round"
    expect_sum(server, a, b, tagged("integers_only", advice))


@check(weight=2)
def test_description(server):
    """The tool has a description."""
    tool = server.tool("calculate_sum")
    tool.expect(
        (tool.description or "").strip(),
        received="no description",
        expected="a sentence from which a model can tell what the tool is for",
        next_step='add a """docstring""" as the first line of the function; a # comment is not sent',
    )


test_stdout_is_clean = common.stdout_is_clean
