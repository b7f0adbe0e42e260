"""unblock: while one call waits, the server answers another."""

import pytest
from holding import BRIEFLY, expect
from mcplings.checking import check, common, show

AWAIT_OR_THREAD = "await an httpx.AsyncClient, or take `async` off the tool so that FastMCP gives it a thread"


@pytest.fixture
def server(answer):
    return answer.shared(env={"RETRY_PAUSE": "0.001"})


test_starts = common.starts
test_has_get_temperature = common.has_tool("get_temperature", "city")
test_has_web_search = common.has_tool("web_search", "query")


def expect_temperature(call, place, next_step="put await before each call of an async function"):
    call.expect(
        call.expect_success(next_step) == f"{place.temp_c}°C", f"{place.temp_c}°C", "return what the starter does"
    )


def expect_overlap(server, service, tool, arguments, next_step, requests_before=0):
    """Hold the first call's request, and make a second call. Its request must arrive too."""
    with service.stalling(None):
        first = server.begin(tool, arguments)
        server.wait_until(lambda: len(service.requests) > requests_before or first.done)
        second = server.begin(tool, arguments)
        overlapped = server.wait_until(lambda: len(service.requests) > requests_before + 1, BRIEFLY)
    calls = first.result(), second.result()
    expect(
        overlapped,
        sent=f"{first.sent} twice; the service held back its reply" + (" to the retry" if requests_before else ""),
        received="nothing from the second call, until the first had its reply",
        expected="the second call runs while the first one waits",
        next_step=next_step,
    )
    return calls


@check(gate=True, weight=0, visible=True)
def test_tools_still_work(server, wttr, serper, rng):
    """Both tools return what they did before."""
    place = wttr.plant(rng)
    expect_temperature(server.call("get_temperature", city=place.name), place)
    query = rng.randbytes(4).hex()
    titles = [hit["title"] for hit in serper.plant(rng, query)["organic"]]
    advice = "write await asyncio.to_thread(search_titles, query): the function itself, and then its argument"
    call = server.call("web_search", query=query)
    call.expect(call.expect_success(advice) == titles, show(titles), advice)


@check(gate=True, weight=0)
def test_failures_as_before(server, wttr, serper, rng):
    """A 503 is tried once more, and a failing service is still an error."""
    place = wttr.plant(rng)
    wttr.script(wttr.error(503))
    call = server.call("get_temperature", city=place.name).given("the service answered 503 once")
    expect_temperature(call, place, "after the pause, ask again and await the reply")
    with wttr.failing(503), serper.failing(500):
        server.call("get_temperature", city=place.name).given("the service answered 503 each time").expect_error()
        server.call("web_search", query="python").given("the service answered 500").expect_error()


@check(weight=3, visible=True)
def test_weather_request(server, wttr):
    """get_temperature does not block while it waits for the service."""
    for call in expect_overlap(server, wttr, "get_temperature", {"city": "Oslo"}, AWAIT_OR_THREAD):
        expect_temperature(call, wttr.places["oslo"])


@check(needs="test_weather_request")
def test_second_request(server, wttr):
    """Nor while it waits for its second request."""
    wttr.script(wttr.error(503))
    advice = "the request after the pause needs the same cure as the first"
    expect_overlap(server, wttr, "get_temperature", {"city": "Oslo"}, advice, requests_before=1)


@check(weight=3)
def test_pause(answer, wttr):
    """It still pauses after a 503, and other calls are answered meanwhile."""
    server = answer.serve(env={"RETRY_PAUSE": "3600"})
    wttr.script(wttr.error(503))
    pausing = server.begin("get_temperature", {"city": "Oslo"})
    sent = f"{pausing.sent}; RETRY_PAUSE was an hour, and the service answered 503"
    server.wait_until(lambda: wttr.requests)
    expect(
        not server.wait_until(lambda: len(wttr.requests) > 1, idle_seconds=0.2),
        sent=sent,
        received="another request straight away",
        expected="a pause of RETRY_PAUSE seconds",
        next_step="write await asyncio.sleep(RETRY_PAUSE): without await, it does not wait at all",
    )
    other = server.begin("web_search", {"query": "python"})
    expect(
        server.wait_until(lambda: other.done, BRIEFLY),
        sent=f"{sent}; then {other.sent}",
        received="no reply to the second call",
        expected="a reply, while the first call pauses",
        next_step="time.sleep in an async def stops the whole server: await asyncio.sleep in its place",
    )


@check(weight=3)
def test_search_request(server, serper):
    """web_search does not block while it waits for the service."""
    advice = "await asyncio.to_thread(search_titles, query); writing async before a blocking function changes nothing"
    for call in expect_overlap(server, serper, "web_search", {"query": "python"}, advice):
        call.expect_success()


@check(weight=0)
def test_timeouts_are_kept(answer, wttr, serper):
    """A service that stalls is still given up on after UPSTREAM_TIMEOUT."""
    impatient = answer.serve(env=common.SHORT_TIMEOUT)
    with wttr.stalling(), serper.stalling():
        calls = impatient.call("get_temperature", city="Oslo"), impatient.call("web_search", query="python")
    for call in calls:
        call.given("UPSTREAM_TIMEOUT was 0.2, and the service took over ten times as long")
        call.expect_error("keep timeout=TIMEOUT, on the request or on the AsyncClient")


@check(weight=0)
def test_stdout_is_clean(server):
    """Stdout carries nothing but protocol messages."""
    common.expect_clean_stdout(server)
