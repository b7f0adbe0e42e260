"""compare_weather: several cities in flight at once, and one failure does not lose the rest."""

from holding import BRIEFLY, asked, holding
from mcplings.checking import Observation, Reply, check, common, tagged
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


@check(weight=4)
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


@check(weight=3)
def test_one_failure_keeps_the_rest(server, wttr, rng):
    """A city that fails goes under errors, and the others are kept."""
    places, unknown = plant(wttr, rng, 2), wttr.unknown_city(rng)
    first, last = places
    call = server.call("compare_weather", cities=[first, unknown, last]).given(f"{unknown} was unknown")
    expect_comparison(call, places, [unknown], KEEP_FAILURES)

    broken = {"Oslo": wttr.hang_up, "Lima": lambda _: Reply.text("<html>Sign in</html>", kind="text/html")}
    with wttr.answering(lambda request: broken.get(wttr.city_of(request), wttr.respond)(request)):
        call = server.call("compare_weather", cities=[*broken, last])
    call.given("the service dropped the connection for Oslo, and sent a web page for Lima")
    expect_comparison(call, {last: places[last]}, broken, KEEP_FAILURES)


@check(needs="test_one_failure_keeps_the_rest")
def test_all_fail(server, wttr, rng):
    """If every city fails, the call is an error."""
    call = server.call("compare_weather", cities=[wttr.unknown_city(rng), wttr.unknown_city(rng)])
    call.given("both were unknown").expect_error("if no city has weather, raise ToolError: that is no success")


@check(weight=2)
def test_number_of_cities(server, wttr, rng):
    """It takes 1 to 10 cities, and refuses any other number before asking."""
    advice = "first of all, raise ToolError unless 1 <= len(cities) <= 10"
    for count in (11, 0):
        call = server.call("compare_weather", cities=list(plant(wttr, rng, count)))
        call.expect(not wttr.requests, "no request", advice, f"the service saw {len(wttr.requests)}")
        call.expect_error(advice)
    for count in (1, 10):
        places = plant(wttr, rng, count)
        expect_comparison(server.call("compare_weather", cities=list(places)), places, next_step="allow both 1 and 10")


@check(weight=0)
def test_stdout_is_clean(server):
    """Stdout carries nothing but protocol messages."""
    common.expect_clean_stdout(server)
