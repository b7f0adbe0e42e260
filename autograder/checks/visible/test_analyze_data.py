"""analyze_data: the checks that students get."""

import re
import statistics

from mcplings.checking import check, common, show, tagged
from pictures import NUMBER, numbers_in

HOW = {
    "mean": "use statistics.mean(data), and show at least two decimals: {mean:.2f}",
    "median": tagged(
        "upper_middle_for_the_median",
        "use statistics.median(data), which sorts, and averages the middle two; show at least two decimals",
    ),
}

test_starts = common.starts
test_has_tool = common.has_tool("analyze_data", "data")


def close(number, value):
    return abs(number - value) < 0.0051


def expect_statistics(call, data):
    call.expect_success()
    wanted = {"mean": statistics.mean(data), "median": statistics.median(data)}
    text = call.text.casefold().replace("−", "-")
    text = re.sub(r"(?<![\d.])\d{1,3}(,\d{3})+\b", lambda grouped: grouped[0].replace(",", ""), text)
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
    call.expect(
        fair,
        "each number beside its own name",
        tagged("swapped", "the mean and the median have changed places"),
        received,
    )


@check(gate=True, weight=0, visible=True)
def test_example(server):
    """The mean of 1, 2, 4 and 10 is 4.25, and the median is 3."""
    data = [1, 2, 4, 10]
    expect_statistics(server.call("analyze_data", data=data), data)
