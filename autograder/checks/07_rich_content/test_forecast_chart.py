"""forecast_chart: one forecast as structured content, as text, as a picture and as a link."""

from mcplings.checking import as_object, check, common, show, tagged
from pictures import expect_another_picture, expect_png, expect_the_same_picture, numbers_in
from visible import test_forecast_chart as visible
from visible.test_forecast_chart import days_in, expect_days

LINK = tagged(
    "link_is_not_escaped",
    "add a ResourceLink to the content, with the uri weather://reports/ and then quote(city, safe='')",
)

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_mumbai = visible.test_mumbai


@check(gate=True, weight=3)
def test_any_city(server, wttr, rng):
    """The days are what the service reports for the city asked."""
    expect_days(server, wttr, wttr.plant(rng).name)


def test_text(server, wttr, rng):
    """The text has each day's low and high."""
    place = wttr.plant(rng, temp_c=rng.randint(40, 45))  # No part of a date looks like these.
    call = server.call("forecast_chart", city=place.name)
    call.expect_success()
    wanted = [day[key] for day in days_in(wttr, place.name) for key in ("min_c", "max_c")]
    call.expect(
        set(wanted) <= set(map(abs, numbers_in(call.text))),  # The dash of "35-43" is no minus.
        received=f"the text {show(call.text)}",
        expected=f"text with the temperatures {', '.join(map(str, wanted))}",
        next_step="put them in a string in `content` too: some hosts show the model neither pictures nor structure",
    )


@check(weight=2)
def test_picture(answer, wttr, rng):
    """The result holds a PNG of this forecast, and of no earlier one."""
    server = answer.serve()  # Its first picture has nothing left over in it.
    place = wttr.plant(rng)
    date = days_in(wttr, place.name)[0]["date"]
    first = server.call("forecast_chart", city=place.name)
    expect_png(first)

    def shape(at):
        return [at.hourly_c(day)[0] - at.hourly_c(0)[0] for day in range(3)]

    while shape(wttr.plant(rng, name=place.name, temp_c=rng.randint(15, 45))) == shape(place):
        pass
    other = server.call("forecast_chart", city=place.name).given("its forecast had changed since the call before")
    expect_another_picture(first, other, "draw the days' temperatures, and then save")

    wttr.places[place.name.casefold()] = place
    again = server.call("forecast_chart", city=place.name).given("its forecast was again that of two calls ago")
    if days_in(wttr, place.name)[0]["date"] == date:
        expect_the_same_picture(first, again)


@check(weight=2)
def test_link(server, wttr, rng):
    """A resource link leads to the city's full report, whatever is in its name."""
    for odd in ("{}", "São {}/Bienne #2"):
        place = wttr.plant(rng, name=odd.format(wttr.unknown_city(rng)))
        call = server.call("forecast_chart", city=place.name)
        call.expect_success()
        links = [block for block in call.content if block.get("type") == "resource_link"]
        call.expect(links, tagged("link_as_text", "a resource_link block among the content"), LINK)
        uri = links[0].get("uri")
        reply = server.request("resources/read", {"uri": uri})
        call.expect(
            place.country in show(as_object(reply.get("result")).get("contents")),
            received=f"a link to {show(uri)}; reading it gave {show(reply.get('error', 'something else'))}",
            expected=f"a link that the host can read, to the report for {show(place.name)}",
            next_step=LINK,
        )


def test_unknown_city(server, wttr, rng):
    """An unknown city is a tool error, and the next call works."""
    call = server.call("forecast_chart", city=wttr.unknown_city(rng)).given("the weather service answered 500")
    call.expect_error("let the ToolError of fetch_report through: an empty chart would pass for a forecast")
    expect_days(server, wttr, wttr.plant(rng).name)


test_stdout_is_clean = common.stdout_is_clean
