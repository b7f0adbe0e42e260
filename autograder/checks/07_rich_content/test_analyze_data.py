"""analyze_data: a mean and a median in words, and the numbers as a picture."""

import statistics

from mcplings.checking import (
    check,
    common,
    joined,
)
from pictures import FRESH, expect_another_picture, expect_png, expect_the_same_picture
from visible import test_analyze_data as visible
from visible.test_analyze_data import expect_statistics

MOST = 2500

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool


def skewed(rng, count):
    """Unsorted numbers. Their mean is far from their median, and neither is near a tenth."""
    while True:
        data = [round(rng.uniform(-40, 40), 2) for _ in range(count - 1)]
        data.insert(count // 2, round(rng.uniform(700, 900), 2))
        if all(0.2 < value * 10 % 1 < 0.8 for value in (statistics.mean(data), statistics.median(data))):
            return data


test_example = visible.test_example


@check(gate=True, weight=1)
def test_other_numbers(server, rng):
    """The mean and the median are right for other numbers."""
    data = sorted(rng.sample(range(20, 200, 4), 4))
    expect_statistics(server.call("analyze_data", data=data), data)


@check(weight=2)
def test_any_numbers(server, rng):
    """The mean and the median are right for any numbers, even a single one."""
    few = skewed(rng, 3)
    repeated = [0, 0, 0, *few, few[0], few[0], -few[1]]
    long = [rng.randint(0, 99) for _ in range(MOST - 1301)] + [rng.randint(800, 999) + 0.37 for _ in range(1301)]
    large, negative = [value + 70_000_000_000 for value in skewed(rng, 4)], [-value for value in skewed(rng, 5)]
    for data in (negative + large * 2, repeated, long, [rng.randint(-900, -100) / 100]):
        expect_statistics(server.call("analyze_data", data=data), data)


@check(weight=2)
def test_png(server, rng):
    """The result holds a PNG that decodes."""
    for data in (skewed(rng, 6), [0]):
        expect_png(server.call("analyze_data", data=data))


@check(weight=2, needs="test_png")
def test_picture_shows_the_data(answer, rng):
    """Other numbers give another picture, and the same numbers give the same one."""
    server = answer.serve()  # Its first picture has nothing left over in it.
    crowd = [round(rng.uniform(-40, 40), 2) for _ in range(MOST - 6)]
    data = crowd + skewed(rng, 6)
    first = server.call("analyze_data", data=data)
    other = server.call("analyze_data", data=crowd + [-value for value in skewed(rng, 6)])
    other.given("the call before ended in other numbers")
    expect_another_picture(first, other, "draw all of `data`, and then save")
    again = server.call("analyze_data", data=data).given("these numbers were also sent two calls ago")
    with common.advising(joined(FRESH, "and draw no random sample")):
        expect_the_same_picture(first, again)
    each = [-100, -90, -60, -50, -40, -10, 0]
    spreads = [[value / 1000 for value in each + [-50 - gap, -50 + gap] * 4] for gap in (40, 10)]
    alike = [server.call("analyze_data", data=spread) for spread in spreads]
    alike[1].given("the call before repeated -0.09 and -0.01, and had the same mean, median and range")
    expect_another_picture(
        *alike, "draw the numbers themselves, unrounded and all of them: repeats, and those below zero too"
    )


def test_no_numbers(server):
    """An empty list is a tool error, and the next call works."""
    server.call("analyze_data", data=[]).expect_error("an empty list has no mean: raise ToolError, and say so")
    expect_statistics(server.call("analyze_data", data=[0, 0]), [0, 0])


test_stdout_is_clean = common.stdout_is_clean
