"""analyze_data: a mean and a median in words, and the numbers as a picture."""

import re
import statistics

from mcplings.checking import check, common, show
from pictures import NUMBER, expect_another_picture, expect_png, expect_the_same_picture, numbers_in

HOW = {
    "mean": "use statistics.mean(data), and show at least two decimals: {mean:.2f}",
    "median": "use statistics.median(data), which sorts, and averages the middle two; show at least two decimals",
}

test_starts = common.starts
test_has_tool = common.has_tool("analyze_data", "data")


def skewed(rng, count):
    """Unsorted numbers. Their mean is far from their median, and neither is near a tenth."""
    while True:
        data = [round(rng.uniform(-40, 40), 2) for _ in range(count - 1)]
        data.insert(count // 2, round(rng.uniform(700, 900), 2))
        if all(0.2 < value * 10 % 1 < 0.8 for value in (statistics.mean(data), statistics.median(data))):
            return data


def close(number, value):
    return abs(number - value) < 0.0051


def expect_statistics(call, data):
    call.expect_success()
    wanted = {"mean": statistics.mean(data), "median": statistics.median(data)}
    text = call.text.casefold().replace("−", "-")
    received = f"the text {show(call.text)}"
    for name, value in wanted.items():
        call.expect(name in text, f'text with the word "{name}"', "say what each number is, in a text block", received)
        found = any(close(number, value) for number in numbers_in(text))
        call.expect(found, f"the {name} {value:.2f} in the text", HOW[name], received)
    # "Mean and median: 1, 2" and "1 (mean), 2 (median)" are fair. Only a plain swap is not.
    after = {name: re.search(rf"{name}[^\d,;]*?({NUMBER})", text) for name in wanted}
    other = {"mean": wanted["median"], "median": wanted["mean"]}
    swapped = all(found and close(float(found[1]), other[name]) for name, found in after.items())
    fair = not swapped or wanted == other
    call.expect(fair, "each number beside its own name", "the mean and the median have changed places", received)


@check(gate=True, weight=0, visible=True)
def test_example(server):
    """The mean of 1, 2, 4 and 10 is 4.25, and the median is 3."""
    data = [1, 2, 4, 10]
    expect_statistics(server.call("analyze_data", data=data), data)


@check(gate=True, weight=3)
def test_any_numbers(server, rng):
    """The mean and the median are right for any numbers, even a single one."""
    for data in (skewed(rng, 8), skewed(rng, 5), [rng.randint(-900, -100) / 100]):
        expect_statistics(server.call("analyze_data", data=data), data)


@check(weight=2)
def test_png(server, rng):
    """The result holds a PNG that decodes."""
    expect_png(server.call("analyze_data", data=skewed(rng, 6)))


@check(weight=2, needs="test_png")
def test_picture_shows_the_data(answer, rng):
    """Other numbers give another picture, and the same numbers give the same one."""
    server = answer.serve()  # Its first picture has nothing left over in it.
    data = skewed(rng, 6)
    first = server.call("analyze_data", data=data)
    other = server.call("analyze_data", data=[-value for value in skewed(rng, 6)])
    expect_another_picture(first, other.given("the call before had other numbers"), "draw `data`, and then save")
    again = server.call("analyze_data", data=data).given("these numbers were also sent two calls ago")
    expect_the_same_picture(first, again)


def test_no_numbers(server):
    """An empty list is a tool error, and the next call works."""
    server.call("analyze_data", data=[]).expect_error("an empty list has no mean: raise ToolError, and say so")
    expect_statistics(server.call("analyze_data", data=[0, 0]), [0, 0])


test_stdout_is_clean = common.stdout_is_clean
