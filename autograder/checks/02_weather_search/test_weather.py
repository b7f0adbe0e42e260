"""weather: get_weather in front of wttr.in."""

from dataclasses import replace

from mcplings.checking import check, common, show, tagged
from visible import test_weather as visible
from visible.test_weather import expect_weather

RAISE = tagged(
    "returns_the_error", 'if the status is not 200, raise ToolError("…"); whatever a tool returns counts as a success'
)

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_mumbai = visible.test_mumbai


@check(gate=True, weight=4)
def test_any_city(server, wttr, rng):
    """The weather is what the service reports for the city asked."""
    place = wttr.plant(rng)
    call = server.call("get_weather", city=place.name)
    asked = [request for request in wttr.requests if wttr.city_of(request).title() == place.name]
    call.expect(
        any((request.method, request.query.get("format")) == ("GET", "j1") for request in asked),
        received=f"the service saw {', '.join(map(str, wttr.requests)) or 'no request'}",
        expected=f"GET /{place.name}?format=j1",
        next_step="build the URL from WTTR_URL and the city that was passed in",
    )
    expect_weather(call, place)


def test_city_is_escaped(server, wttr, rng):
    """A city's name stays one piece of the URL, whatever is in it."""
    for odd in ("São {}/Bienne", "{} #2?"):
        city = odd.format(wttr.unknown_city(rng))
        place = wttr.plant(rng, name=city)
        wttr.requests.clear()
        call = server.call("get_weather", city=city)
        seen = wttr.requests[-1] if wttr.requests else None
        call.expect(
            seen and wttr.city_of(seen).casefold() == city.casefold(),
            received=seen and f"the service saw {seen}, which asks about {show(wttr.city_of(seen))}",
            expected=f"a request about {show(city)}",
            next_step=tagged(
                "slash_gets_through",
                'escape it with urllib.parse.quote(city, safe=""); without safe="" a / gets through',
            ),
        )
        expect_weather(call, place)


@check(weight=2)
def test_unknown_city(server, wttr, rng):
    """An unknown city is reported as an error."""
    call = server.call("get_weather", city=wttr.unknown_city(rng))
    call.given("the weather service answered 500").expect_error(RAISE)

    elsewhere = wttr.plant(rng).name
    with wttr.answering(
        lambda asked: replace(wttr.respond(replace(asked, target=f"/{elsewhere}?format=j1")), status=404)
    ):
        call = server.call("get_weather", city=wttr.unknown_city(rng))
    call.given(
        tagged("knows_only_500", "the service answered 404 with some other town's weather, as older versions do")
    ).expect_error(RAISE)


@check(needs="test_unknown_city")
def test_failing_service(server, wttr, rng):
    """A failing service is reported as an error, and the next call works."""
    place = wttr.plant(rng)
    with wttr.failing(503):
        server.call("get_weather", city=place.name).given("the service answered 503").expect_error(RAISE)
    with wttr.answering(wttr.hang_up):
        call = server.call("get_weather", city=place.name).given("the service dropped the connection")
    call.expect_error("in the except block, raise ToolError in place of returning")
    expect_weather(server.call("get_weather", city=place.name).given("the service had recovered"), place)


def test_stalled_service(answer, wttr, rng):
    """A service that stalls is given up on after UPSTREAM_TIMEOUT."""
    server = answer.serve(env=common.SHORT_TIMEOUT)
    with wttr.stalling():
        call = server.call("get_weather", city=wttr.plant(rng).name)
    call.given("UPSTREAM_TIMEOUT was 0.2, and the service took over ten times as long").expect_error(
        tagged("default_timeout", "pass timeout=TIMEOUT to the request, and raise ToolError when it runs out")
    )
    server.tool("get_weather")


test_stdout_is_clean = common.stdout_is_clean
