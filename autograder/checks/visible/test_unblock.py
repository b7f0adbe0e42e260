"""unblock: the checks that students get."""

import pytest
from holding import BRIEFLY
from mcplings.checking import Observation, check, common, show, tagged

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
    Observation(
        f"{first.sent} twice; the service held back its reply" + (" to the retry" if requests_before else "")
    ).expect(
        overlapped,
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
    advice = tagged(
        "calls_it_before_the_thread",
        "write await asyncio.to_thread(search_titles, query): the function itself, and then its argument",
    )
    call = server.call("web_search", query=query)
    call.expect(call.expect_success(advice) == titles, show(titles), advice)


@check(weight=3, visible=True)
def test_weather_request(server, wttr):
    """get_temperature does not block while it waits for the service."""
    for call in expect_overlap(server, wttr, "get_temperature", {"city": "Oslo"}, AWAIT_OR_THREAD):
        expect_temperature(call, wttr.places["oslo"])
