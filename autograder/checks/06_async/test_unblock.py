"""unblock: while one call waits, the server answers another."""

from fallbacks import after_a_success, expect_no_fallback
from holding import BRIEFLY
from mcplings.checking import (
    Clock,
    Observation,
    Reply,
    check,
    common,
    faults,
    show,
    tagged,
    texts,
)
from stalls import LATE, call_just_late, call_until_late
from visible import test_unblock as visible
from visible.test_unblock import expect_overlap, expect_temperature

server = visible.server
test_starts = visible.test_starts
test_has_get_temperature = visible.test_has_get_temperature
test_has_web_search = visible.test_has_web_search
test_tools_still_work = visible.test_tools_still_work


@check(gate=True, weight=0)
def test_retry_as_before(server, wttr, rng):
    """A 503 is still tried once more."""
    place = wttr.plant(rng)
    wttr.script(wttr.error(503))
    call = server.call("get_temperature", city=place.name).given("the service answered 503 once")
    expect_temperature(call, place, "after the pause, ask again and await the reply")


test_weather_request = visible.test_weather_request


@check(needs="test_weather_request")
def test_failures_as_before(server, wttr, serper, rng):
    """Only a 503 is tried again, and a failing service is still an error."""
    place = wttr.plant(rng, name=f"São {wttr.unknown_city(rng)}/North #2", temp_c=0)
    wttr.script(wttr.error(503))
    call = server.call("get_temperature", city=place.name).given("the service answered 503 once")
    expect_temperature(call, place, "keep the starter's URL; after the pause, ask again and await the reply")
    expect_no_fallback(server, wttr, "get_temperature", {"city": place.name})
    for fault in (*(faults.Fault(status, "good") for status in (503, 500, 502, 504, 404, 429)), faults.DROPS[0]):
        wttr.requests.clear()
        with fault.at(wttr):
            call = server.call("get_temperature", city=wttr.plant(rng).name).given(f"the service {fault} each time")
        call.expect_error()
        wanted, seen = 1 + (fault.status == 503), len(wttr.requests)
        call.expect(seen == wanted, f"{wanted} request(s)", "ask once more, and only after a 503", f"{seen} request(s)")
    wttr.requests.clear()
    wttr.script(Reply.text("Busy", 429, headers={"Retry-After": "1"}))
    call = server.call("get_temperature", city=wttr.plant(rng).name).given("the service answered 429, Retry-After: 1")
    seen = len(wttr.requests)
    call.expect(seen == 1, "one request", "ask once more, and only after a 503", f"{seen} requests")
    server.call("web_search", query=(query := texts.word(rng, 8, 10))).expect_success()
    expect_no_fallback(server, serper, "web_search", {"query": query})
    for fault in (faults.Fault(503), faults.Fault(403), faults.DROPS[0]):
        serper.requests.clear()
        with fault.at(serper):
            call = server.call("web_search", query=texts.words(rng)).given(f"the service {fault}")
        call.expect_error()
        seen = len(serper.requests)
        call.expect(seen == 1, "one request", "call search_titles once, as the starter does", f"{seen} requests")


@check(needs="test_weather_request")
def test_second_request(server, wttr):
    """Nor while it waits for its second request."""
    wttr.script(wttr.error(503))
    advice = "the request after the pause needs the same cure as the first"
    expect_overlap(server, wttr, "get_temperature", {"city": "Oslo"}, advice, requests_before=1)


@check(weight=3, background=True)
def test_pause(answer, wttr):
    """It still pauses after a 503, and other calls are answered meanwhile."""
    clock = Clock(answer)
    server = answer.serve(env={"RETRY_PAUSE": "3600"} | clock.env)
    wttr.script(Reply.text("Busy", 503, headers={"Retry-After": "0"}))
    pausing = server.begin("get_temperature", {"city": "Oslo"})
    sent = f"{pausing.sent}; RETRY_PAUSE was an hour, and the service answered 503 with Retry-After: 0"
    server.wait_until(lambda: wttr.requests)
    Observation(sent).expect(
        not server.wait_until(lambda: len(wttr.requests) > 1, idle_seconds=0.2),
        received="another request straight away",
        expected="a pause of RETRY_PAUSE seconds",
        next_step=tagged(
            "sleep_is_not_awaited", "write await asyncio.sleep(RETRY_PAUSE): without await, it does not wait at all"
        ),
    )
    other = server.begin("web_search", {"query": "python"})
    Observation(f"{sent}; then {other.sent}").expect(
        server.wait_until(lambda: other.done, BRIEFLY),
        received="no reply to the second call",
        expected="a reply, while the first call pauses",
        next_step=tagged(
            "sleep_blocks", "time.sleep in an async def stops the whole server: await asyncio.sleep in its place"
        ),
    )
    other = server.begin("get_temperature", {"city": "Mumbai"})
    Observation(f"{sent}; then {other.sent}").expect(
        server.wait_until(lambda: other.done, BRIEFLY),
        received="no reply to the second call",
        expected="a reply, while the first call pauses",
        next_step="let no call wait for another: hold no lock during the pause",
    )
    clock.advance(600)
    server.request("tools/list", {})  # This wakes the event loop.
    Observation(f"{sent}; then ten minutes passed").expect(
        not server.wait_until(lambda: pausing.done or len(wttr.requests) > 2, idle_seconds=0.05),
        received="the pause had ended",
        expected="a pause of RETRY_PAUSE seconds",
        next_step="sleep for all of RETRY_PAUSE: UPSTREAM_TIMEOUT limits each request, and not the whole call",
    )


@check(weight=3)
def test_search_request(server, serper):
    """web_search does not block while it waits for the service."""
    advice = "await asyncio.to_thread(search_titles, query); writing async before a blocking function changes nothing"
    for call in expect_overlap(server, serper, "web_search", {"query": "python"}, advice):
        call.expect_success()


@check(weight=0, needs=("test_weather_request", "test_search_request"))
def test_several_calls(server, wttr, serper, rng):
    """Several calls of both tools wait at once, and each gets its own result."""
    places = [wttr.plant(rng, temp_c=temp) for temp in (-3, 0)]
    pages = {(query := f" C++  & {texts.word(rng, 8, 10)} "): serper.plant(rng, query, hits) for hits in (0, 1, 12)}
    for page in pages.values():
        page["organic"] *= 2
    with wttr.stalling(None), serper.stalling(None):
        searches = [server.begin("web_search", {"query": query}) for query in pages]
        readings = [server.begin("get_temperature", {"city": place.name}) for place in places]
        wanted = len(searches) + len(readings)
        server.wait_until(lambda: len(wttr.requests) + len(serper.requests) >= wanted, BRIEFLY)
        seen = len(wttr.requests) + len(serper.requests)
    searches, readings = [each.result() for each in searches], [each.result() for each in readings]
    Observation(f"{wanted} calls at once; both services held back their replies").expect(
        seen >= wanted,
        received=f"{seen} request(s), and then the server waited",
        expected=f"{wanted} requests",
        next_step="let no call wait for another: use no lock, and no pool of just a few threads",
    )
    for call, place in zip(readings, places, strict=True):
        expect_temperature(call, place)
    for call, page in zip(searches, pages.values(), strict=True):
        titles, advice = [hit["title"] for hit in page["organic"]], "return what search_titles(query) gives, as it is"
        call.expect((call.expect_success(advice) or []) == titles, show(titles), advice)


def retry_beside_a_search(server, wttr, serper, rng):
    """Hold the request after a 503 until a search that began later has timed out, and give the call.

    The search is the measure of UPSTREAM_TIMEOUT, so that a busy machine delays both alike."""
    pending = []

    def search(*given, **arguments):
        wttr.requests.clear()
        wttr.script(wttr.error(503))
        pending.append(server.begin("get_temperature", {"city": wttr.plant(rng).name}))
        server.wait_until(lambda: len(wttr.requests) > 1 or pending[-1].done)
        return call_until_late(*given, **arguments)

    with wttr.stalling(None):
        call = after_a_success(server, serper, "web_search", lambda: {"query": texts.word(rng, 8, 10)}, search)
        server.wait_until(lambda: pending[-1].done, idle_seconds=0.05)
    expect_timed_out(call.given(LATE))
    return pending[-1].result()


def expect_timed_out(call):
    call.expect_error("keep timeout=TIMEOUT, on the request or on the AsyncClient, and give no old result instead")
    call.expect_waited()


@check(weight=0, background=True)
def test_timeouts_are_kept(answer, wttr, serper, rng):
    """A service that stalls is still given up on after UPSTREAM_TIMEOUT."""
    impatient = answer.serve(env=common.SHORT_TIMEOUT | {"RETRY_PAUSE": "0.001"})
    expect_timed_out(call_just_late(impatient, wttr, "get_temperature", lambda: {"city": wttr.plant(rng).name}))
    for _ in range(3):  # A thread that the machine holds up can be late once.
        if (call := retry_beside_a_search(impatient, wttr, serper, rng)).is_error:
            break
    call.given("UPSTREAM_TIMEOUT was 0.2; the service answered 503, and then was silent for longer than that")
    call.expect_error("give the second request timeout=TIMEOUT too, and no more than that")


@check(weight=0)
def test_stdout_is_clean(server):
    """Stdout carries nothing but protocol messages."""
    common.expect_clean_stdout(server)
