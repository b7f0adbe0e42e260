"""compare_weather: several cities in flight at once, and one failure does not lose the rest."""

from functools import partial
from itertools import cycle

from fallbacks import expect_no_fallback
from holding import BRIEFLY, asked, holding
from mcplings.checking import (
    Clock,
    Observation,
    Reply,
    check,
    common,
    faults,
    for_all,
    lists_of,
    show,
    tagged,
)
from visible import test_compare_weather as visible
from visible.test_compare_weather import expect_comparison

KEEP_FAILURES = tagged(
    "one_failure_loses_all",
    "pass return_exceptions=True to gather, and sort its outcomes with isinstance(outcome, Exception)",
)

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool


def plant(wttr, rng, count):
    """Places by name, each with a temperature of its own."""
    return {place.name: place for place in (wttr.plant(rng, temp_c=temp) for temp in rng.sample(range(-20, 40), count))}


test_two_cities = visible.test_two_cities


@check(weight=4, background=True)
def test_requests_overlap(server, wttr, rng):
    """Five cities are all asked about before any has answered."""
    places = plant(wttr, rng, 5)
    with holding(wttr, places) as gates:
        pending = server.begin("compare_weather", {"cities": list(places)})
        server.wait_until(lambda: wttr.requests or pending.done)
        together = server.wait_until(lambda: set(asked(wttr)) >= set(places), BRIEFLY)
        in_flight = len(wttr.requests)
        if together:  # The last city answers first, so results that are paired by arrival get mixed up.
            gates[list(places)[-1]].set()
            server.wait_until(lambda: False, idle_seconds=0.1)
    call = pending.result()
    Observation(f"{pending.sent}; the service held back its replies").expect(
        together,
        received=f"{in_flight} request(s), and then the server waited",
        expected="all five requests",
        next_step=tagged(
            "blocking_requests",
            "hand all five to asyncio.gather: an await in a loop, or a blocking httpx.get, asks one at a time",
        ),
    )
    expect_comparison(call, places)


class EmptyReport:
    """A fault that shows only once the fields are read."""

    def __init__(self, now):
        self.report = {"current_condition": now}

    def __str__(self):
        return f"sent the report {show(self.report)}"

    def reply(self, service, request):
        return Reply.json(self.report)


EMPTY_REPORTS = [
    EmptyReport(now)
    for now in ([{"humidity": "70"}], None, [], [None], [{"temp_C": "5", "temp_F": "41", "weatherDesc": None}])
]


def outcome(rng):
    """None for a city that works."""
    return rng.choice([None, "unknown", faults.failure(rng), rng.choice(faults.NOT_JSON)])


def ask(server, wttr, rng, outcomes):
    """Gives the call, the places that work by the names that were given, and the names that fail."""
    spellings, cities, places, broken = (
        cycle([str.lower, "{}, MA (north)".format, "São {}".format, str.upper]),
        [],
        {},
        {},
    )
    for each in outcomes:
        cities.append(city := next(spellings)(wttr.unknown_city(rng)))
        if each != "unknown":
            place = wttr.plant(rng, asked_as=city)
            (places if each is None else broken)[city] = each or place
    faulty = {city.casefold(): partial(fault.reply, wttr) for city, fault in broken.items()}
    with wttr.answering(lambda request: faulty.get(wttr.city_of(request).casefold(), wttr.respond)(request)):
        call = server.call("compare_weather", cities=cities)
    for city, each in zip(cities, outcomes, strict=True):
        if each:
            call.given(f"{city} was unknown" if each == "unknown" else f"for {city} the service {each}")
    return call, places, [city for city in cities if city not in places]


@check(weight=3)
@for_all(
    before=lists_of(outcome, 0, 3),
    after=lists_of(outcome, 0, 3),
    always=[
        ([None, "unknown"], [faults.Fault(404, "good")]),
        (list(faults.DROPS), [faults.NOT_JSON[0], faults.Fault(503, "good"), None]),
        ([faults.Fault(429), faults.Fault(401), faults.NO_DATA, *EMPTY_REPORTS, "unknown"], []),
    ],
    cases=1,
)
def test_one_failure_keeps_the_rest(server, wttr, rng, before, after):
    """A city that fails goes under errors, and the others are kept."""
    expect_comparison(*ask(server, wttr, rng, [*before, None, *after]), KEEP_FAILURES)


def expect_silence_reported(server, wttr, rng, clock):
    """If the answer's time limit does not go by the clock, the city answers in the end, and nothing is judged."""
    for _ in range(3):  # On a busy machine, the other city may still be on its way when the clock moves.
        silent, other = plant(wttr, rng, 1), plant(wttr, rng, 1)
        with holding(wttr, silent):
            pending = server.begin("compare_weather", {"cities": [*silent, *other]})
            server.wait_until(lambda both={*silent, *other}: both <= set(asked(wttr)))
            server.wait_until(lambda: False, idle_seconds=0.04)
            clock.advance(61)
            server.tools()  # This wakes its loop.
            timed_out = server.wait_until(lambda pending=pending: pending.done, idle_seconds=0.1)
        call = pending.result().given("the service stayed silent about the first city, past UPSTREAM_TIMEOUT")
        if not timed_out:
            return
        if not call.is_error:
            break
    expect_comparison(call, other, list(silent), "a timeout is one city that fails: put it under errors")


@check(needs="test_one_failure_keeps_the_rest", background=True)
def test_slow_city_is_kept(answer, wttr, rng):
    """A slow city is waited for, even beside another call, and one that times out goes under errors."""
    clock = Clock(answer)
    server = answer.serve(env=clock.env)
    slow, unknown, others = plant(wttr, rng, 1), wttr.unknown_city(rng), plant(wttr, rng, 1)
    with holding(wttr, slow):
        first = server.begin("compare_weather", {"cities": [unknown, *slow]})
        server.wait_until(lambda: set(slow) <= set(asked(wttr)) or first.done)
        second = server.begin("compare_weather", {"cities": list(others)})
        server.wait_until(lambda: second.done, BRIEFLY)
    advice = "wait for every city, and keep the client and the results inside the tool, so that each call has its own"
    call = first.result().given(f"{unknown} was unknown, the other city was slow, and a second call ran meanwhile")
    expect_comparison(call, slow, [unknown], advice)
    expect_comparison(second.result().given("another call was still running"), others, next_step=advice)
    expect_silence_reported(server, wttr, rng, clock)


@check(needs="test_one_failure_keeps_the_rest")
def test_all_fail(server, wttr, rng):
    """If every city fails, the call is an error."""
    advice = "if no city has weather, raise ToolError: that is no success"
    for outcomes in (["unknown"], ["unknown", faults.DROPS[0], faults.Fault(503)]):
        ask(server, wttr, rng, outcomes)[0].expect_error(advice)
    unknown, places = wttr.unknown_city(rng), plant(wttr, rng, 1)
    server.call("compare_weather", cities=[unknown] * 2).given("it was unknown").expect_error(advice)
    call = server.call("compare_weather", cities=[unknown, unknown, *places, *places, unknown])
    advice = tagged(
        "repeated_name", "a name may be repeated: pair the outcomes with the same list that you asked about"
    )
    expect_comparison(call.given(f"{unknown} was unknown"), places, [unknown], advice)
    expect_no_fallback(server, wttr, "compare_weather", {"cities": list(places)})


@check(needs="test_one_failure_keeps_the_rest")
def test_names_as_given(server, wttr, rng):
    """Each name comes back as it was given."""
    place, unknown = wttr.plant(rng), wttr.unknown_city(rng)
    for gap in (" ", "  "):
        wttr.places[f"new{gap}{place.name}".casefold()] = place
    places = dict.fromkeys(
        [place.name, place.name.upper(), f"{place.name} ", f" {place.name}", f"New  {place.name}"], place
    )
    odd = f"Sa\u0303o {wttr.unknown_city(rng)}{' by the sea' * 5}"  # Long, and with a tilde that NFC would join.
    failed = [unknown, f" {unknown.lower()} ", "", " ", f"{odd} 7/8?#"]

    def respond(request):
        is_known = wttr.city_of(request).strip().casefold() in wttr.places
        return wttr.respond(request) if is_known else wttr.error(404)

    with wttr.answering(respond):
        call = server.call("compare_weather", cities=[*places, *failed]).given("the last five names were unknown")
    call.expect_success(
        tagged("odd_name_loses_all", "a blank or odd name is one city that fails: put it under errors, and go on")
    )
    advice = tagged(
        "tidies_the_names", "use each name as its key, unchanged, even if two differ only in capitals or spaces"
    )
    expect_comparison(call, places, failed, advice)


@check(weight=2)
def test_number_of_cities(server, wttr, rng):
    """It takes 1 to 10 cities, and refuses any other number before asking."""
    advice = "before you drop or change any name, raise ToolError unless 1 <= len(cities) <= 10"
    names = list(plant(wttr, rng, 11))
    for cities in (names, [], names[:6] * 2, [*names[:10], ""]):
        call = server.call("compare_weather", cities=cities)
        call.expect(not wttr.requests, "no request", advice, f"the service saw {len(wttr.requests)}")
        call.expect_error(advice)
    for count in (1, 10):
        places = plant(wttr, rng, count)
        expect_comparison(server.call("compare_weather", cities=list(places)), places, next_step="allow both 1 and 10")


@check(weight=0)
def test_stdout_is_clean(server):
    """Stdout carries nothing but protocol messages."""
    common.expect_clean_stdout(server)
