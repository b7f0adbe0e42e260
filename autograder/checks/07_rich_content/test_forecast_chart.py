"""forecast_chart: one forecast as structured content, as text, as a picture and as a link."""

import json

from mcplings.checking import (
    Reply,
    as_object,
    as_objects,
    check,
    common,
    show,
    tagged,
)
from pictures import expect_another_picture, expect_png, expect_the_same_picture, numbers_in
from visible import test_forecast_chart as visible
from visible.test_forecast_chart import expect_days

LINK = tagged(
    "link_is_not_escaped",
    "add a ResourceLink to the content, with the uri weather://reports/ and then quote(city, safe='')",
)

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_mumbai = visible.test_mumbai


def forecasting(wttr, days):
    """In the block, every city has these days."""

    def respond(request):
        report = json.loads(wttr.respond(request).body)
        for day, wanted in zip(report["weather"], days, strict=True):
            day.update(date=wanted["date"], mintempC=str(wanted["min_c"]), maxtempC=str(wanted["max_c"]))
        return Reply.json(report)

    return wttr.answering(respond)


def days_of(*temperatures, dates=("2026-06-01", "2026-06-02", "2026-06-03")):
    return [{"date": date, "min_c": low, "max_c": high} for date, (low, high) in zip(dates, temperatures, strict=True)]


@check(gate=True, weight=2)
def test_any_city(server, wttr, rng):
    """The days are what the service reports for the city asked."""
    expect_days(server, wttr, wttr.plant(rng).name)


def test_order_and_signs(server, wttr, rng):
    """The days keep the service's order, and their zeros and signs."""
    days = days_of(
        (0, rng.randint(10, 19)), (-rng.randint(10, 30), 0), (9, 10), dates=("2026-06-03", "2026-06-01", "2026-06-02")
    )
    with forecasting(wttr, days):
        call = server.call("forecast_chart", city=wttr.plant(rng).name)
    call.expect_success()
    found = [{key: day.get(key) for key in days[0]} for day in as_objects(as_object(call.structured).get("days"))]
    call.expect(found == days, f"days: {show(days)}", "keep the service's order, and its signs", f"days: {show(found)}")


def test_text(server, wttr, rng):
    """The text has each day's low and high."""
    wanted = [0, *sorted(rng.sample(range(32, 55), 5))]  # No part of a date looks like these.
    with forecasting(wttr, days_of(*zip(wanted[:3], wanted[3:], strict=True))):
        call = server.call("forecast_chart", city=wttr.plant(rng).name)
    call.expect_success()
    call.expect(
        set(wanted) <= set(map(abs, numbers_in(call.text))),  # The dash of "35-43" is no minus.
        received=f"the text {show(call.text)}",
        expected=f"text with the temperatures {', '.join(map(str, wanted))}",
        next_step="put each, even 0, in a string in `content`: some hosts show the model nothing else",
    )
    cold = sorted(-each for each in wanted)
    with forecasting(wttr, days_of(*zip(cold[:3], cold[3:], strict=True))):
        call = server.call("forecast_chart", city=wttr.plant(rng).name)
    call.expect(
        set(cold) <= set(numbers_in(call.text)),
        received=f"the text {show(call.text)}",
        expected=f"text with the temperatures {', '.join(map(str, cold))}",
        next_step="write each temperature as it is, with its sign; 0 is a temperature like any other",
    )


@check(weight=2)
def test_picture(answer, wttr, rng):
    """The result holds a PNG of this forecast, and of no earlier one."""
    server, city = answer.serve(), wttr.plant(rng).name  # Its first picture has nothing left over in it.
    low, high = -rng.randint(42, 48), rng.randint(45, 49)

    def chart(*temperatures):
        with forecasting(wttr, days_of(*temperatures)):
            return server.call("forecast_chart", city=city)

    first = chart((0, high), (low, high), (low, high))
    expect_png(first)
    other = chart((0, high), (low, high), (low - 5, high)).given("only the last low, below zero, had changed")
    expect_another_picture(first, other, "draw the lows of all three days, on an axis that has room for them")
    other = chart((0, high + 5), (low, high), (low, high)).given("only the first high differed from two calls ago")
    expect_another_picture(first, other, "draw the highs of all three days too, on an axis that has room for them")
    other = chart((5, high + 5), (low + 5, high + 5), (low + 5, high + 5))
    other.given("every temperature was 5 degrees higher than three calls ago")
    expect_another_picture(first, other, "keep the numbers on the axis: the shape alone does not say how warm it is")
    again = chart((0, high), (low, high), (low, high)).given("its forecast was again that of four calls ago")
    expect_the_same_picture(first, again)


@check(weight=2)
def test_link(server, wttr, rng):
    """A resource link leads to the city's full report, whatever is in its name."""
    for odd in ("{}, Texas (St. John's)", "São {}/Bienne #2", "{}+東京? 50%25 & co"):
        place = wttr.plant(rng, asked_as=(city := odd.format(wttr.unknown_city(rng))))
        call = server.call("forecast_chart", city=city).given(f"the service found it in the area {place.name}")
        call.expect_success()
        links = [block for block in call.content if block.get("type") == "resource_link"]
        call.expect(links, tagged("link_as_text", "a resource_link block among the content"), LINK)
        uri = links[0].get("uri")
        reply = server.request("resources/read", {"uri": uri})
        call.expect(
            place.country in show(as_object(reply.get("result")).get("contents")),
            received=f"a link to {show(uri)}; reading it gave {show(reply.get('error', 'something else'))}",
            expected=f"a link that the host can read, to the report for {show(city)}",
            next_step=LINK,
        )


def test_unknown_city(server, wttr, rng):
    """An unknown city is a tool error, and the next call works."""
    call = server.call("forecast_chart", city=wttr.unknown_city(rng)).given("the weather service answered 500")
    call.expect_error("let the ToolError of fetch_report through: an empty chart would pass for a forecast")
    expect_days(server, wttr, wttr.plant(rng).name)


test_stdout_is_clean = common.stdout_is_clean
