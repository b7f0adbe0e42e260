"""weather: get_weather in front of wttr.in."""

from dataclasses import asdict, replace
from itertools import pairwise
from types import SimpleNamespace

from fallbacks import TIME_OUT
from mcplings.checking import check, common, faults, for_all, history, lists_of, show, tagged, texts
from stalls import call_just_late
from visible import test_weather as visible
from visible.test_weather import expect_weather

RAISE = tagged(
    "returns_the_error", 'if the status is not 200, raise ToolError("…"); whatever a tool returns counts as a success'
)
RAISE_IN_EXCEPT = "in the except block, raise ToolError in place of returning"
NO_REPORT = 'raise ToolError if the reply has no "current_condition": a default is not the weather'
OLD_REPORT = tagged("falls_back_on_old_weather", "raise ToolError here too: an earlier report is not the weather now")

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_mumbai = visible.test_mumbai


def weather(rng):
    return {
        "temp_c": rng.randint(-40, 50),
        "feels_like_c": rng.randint(-50, 60),
        "humidity": rng.randint(0, 100),
        "wind_kmph": rng.randint(0, 150),
        "condition": rng.choice(["Sunny", "Patchy rain nearby", "Light Rain, Mist"]),
        "country": rng.choice(["Peru", "United States of America", "Côte d'Ivoire"]),
    }


ZEROS = {"temp_c": 0, "feels_like_c": 0, "humidity": 0, "wind_kmph": 0}
EXTREMES = {
    "temp_c": -68,
    "feels_like_c": -101,
    "humidity": 100,
    "wind_kmph": 408,
    "condition": "Moderate or heavy rain in area with thunder, Light Rain, Mist",
    "country": "South Georgia and the South Sandwich Islands",
}
CITY_STATE = {"name": "Singapore", "country": "Singapore", "temp_c": 31, "feels_like_c": 31}


def expect_report(server, wttr, rng, facts):
    city = wttr.unknown_city(rng)
    place = wttr.plant(rng, asked_as=city, **facts)
    converted = place.temp_f
    place = SimpleNamespace(**asdict(place), temp_f=converted + 1)  # A service rounds each scale by itself.

    def respond(request):
        reply = wttr.respond(request)
        return replace(reply, body=reply.body.replace(b'"temp_F": "%d"' % converted, b'"temp_F": "%d"' % place.temp_f))

    with wttr.answering(respond):
        call = server.call("get_weather", city=city)
    asked = [request for request in wttr.requests if wttr.city_of(request).title() == city]
    call.expect(
        any((request.method, request.query.get("format")) == ("GET", "j1") for request in asked),
        received=f"the service saw {', '.join(map(str, wttr.requests)) or 'no request'}",
        expected=f"GET /{city}?format=j1",
        next_step="build the URL from WTTR_URL and the city that was passed in",
    )
    seen = list(map(wttr.city_of, asked))
    advice = "send the city as it came, with its capitals"
    call.expect(city in seen, f"a request about {show(city)}", advice, f"the service was asked about {show(seen)}")
    call.given(f"the service found it in the area {place.name}, and its temp_F was {place.temp_f}")
    expect_weather(call, place, city)


def mild_weather(rng):
    felt = {"feels_like_c": rng.randint(26, 35), "humidity": rng.randint(40, 90), "wind_kmph": rng.randint(2, 30)}
    return {"temp_c": rng.randint(10, 25), "condition": "Sunny", "country": "Peru", **felt}


@check(gate=True, weight=3)
@for_all(facts=mild_weather, cases=1)
def test_any_city(server, wttr, rng, facts):
    """The weather is what the service reports for the city asked."""
    expect_report(server, wttr, rng, facts)


@for_all(facts=weather, always=[ZEROS, EXTREMES, CITY_STATE], cases=1)
def test_unusual_weather(server, wttr, rng, facts):
    """Zeros, extremes and a city that is a country are written like any other."""
    expect_report(server, wttr, rng, facts)


@for_all(city=texts.awkward, always=[texts.with_each(texts.ONE_LINE[start::2]) for start in (0, 1)], cases=2)
def test_city_is_escaped(server, wttr, rng, city):
    """A city's name stays one piece of the URL, whatever is in it."""
    place = wttr.plant(rng, name=city)
    call = server.call("get_weather", city=city)
    seen = wttr.requests[-1] if wttr.requests else None
    call.expect(
        seen and wttr.city_of(seen).casefold() == city.casefold(),
        received=seen and f"the service saw {seen}, which asks about {show(wttr.city_of(seen))}",
        expected=f"a request about {show(city)}",
        next_step=tagged(
            "slash_gets_through", 'escape it with urllib.parse.quote(city, safe=""); without safe="" a / gets through'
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


def outage(rng):
    """A fault, or None while the service is well."""
    return rng.choice([None, faults.failure(rng)])


UNKNOWN_CITY = (404, 500)
OUTAGES = [
    [faults.Fault(503), *faults.DROPS, faults.Fault(200, "page"), faults.NO_DATA],
    [None, faults.Fault(429, "good"), faults.Fault(520, "good"), faults.Fault(400, "good")],
]


@check(needs="test_unknown_city")
@for_all(outages=lists_of(outage, 1, 3), always=OUTAGES, cases=1)
def test_failing_service(server, wttr, rng, outages):
    """A failing service is reported as an error, and the next call works."""
    with history() as earlier:
        for before, fault in pairwise([None, *outages, None]):
            if fault or not before or before.status in UNKNOWN_CITY:
                place = wttr.plant(rng)  # The task does not forbid a cache, of reports or of unknown cities.
            if fault is None:
                call = server.call("get_weather", city=place.name)
                if before:
                    call.expect_success("keep nothing from a failed call: the service has recovered")
                expect_weather(call, place)
            else:
                with fault.at(wttr):
                    call = server.call("get_weather", city=place.name).given(f"the service {fault}")
                advice = RAISE if fault.status != 200 else RAISE_IN_EXCEPT
                call.expect_error(NO_REPORT if fault == faults.NO_DATA else advice)
            earlier.append(call.sent)
        for fault in filter(None, outages[:2]):
            wttr.requests.clear()
            with fault.at(wttr):
                call = server.call("get_weather", city=place.name).given(f"the service {fault}")
            if wttr.requests:  # A cache may answer without asking.
                call.expect_error(OLD_REPORT)
            earlier.append(call.sent)


@check(background=True)
def test_stalled_service(answer, wttr, rng):
    """A service that stalls is given up on after UPSTREAM_TIMEOUT."""
    server = answer.serve(env=common.SHORT_TIMEOUT)
    call = call_just_late(server, wttr, "get_weather", lambda: {"city": wttr.plant(rng).name})
    call.expect_error(tagged("default_timeout", TIME_OUT))
    call.expect_waited()
    server.tool("get_weather")


test_stdout_is_clean = common.stdout_is_clean
