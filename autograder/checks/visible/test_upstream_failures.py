"""upstream_failures: the checks that students get."""

import pytest
from mcplings.checking import check, common

QUICK = {"RETRY_PAUSE": "0.001"}


@pytest.fixture
def server(answer):
    return answer.shared(env=QUICK)


test_starts = common.starts
test_has_get_weather = common.has_tool("get_weather", "city")
test_has_send_alert = common.has_tool("send_alert", "text")


def expect_weather(call, place, next_step):
    call.expect_success(next_step)
    call.expect(call.holds(f"{place.temp_c}°C"), f"the temperature {place.temp_c}°C", "return response.json()")


def expect_requests(call, service, count, next_step):
    seen = len(service.requests)
    call.expect(seen == count, f"{count} request(s) in all", next_step, f"the service saw {seen}")


@check(gate=True, weight=0, visible=True)
def test_mumbai(server, wttr):
    """With a healthy service, the weather takes one request."""
    call = server.call("get_weather", city="Mumbai")
    expect_weather(call, wttr.places["mumbai"], "read the error: it says what went wrong")
    expect_requests(call, wttr, 1, "return from inside the loop as soon as a request works")
