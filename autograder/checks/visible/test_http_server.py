"""http_server: the checks that students get."""

import pytest
from mcplings.checking import check, shared_site, tagged

PUBLIC_HOST = "mcp.weather.example"
APP_ORIGIN = "https://chat.weather.example"
ENV = {"PUBLIC_HOST": PUBLIC_HOST, "APP_ORIGIN": APP_ORIGIN}
STREAMABLE = tagged("still_sse", 'serve Streamable HTTP at /mcp, with transport="http"; "sse" is the older form')


@pytest.fixture
def site(answer):
    return shared_site(answer, ENV)


def expect_weather(response, place, next_step):
    call = response.as_call(next_step)
    call.expect_success()
    call.expect(
        call.holds(place.country), f"the weather in {place.name}, {place.country}", "leave get_weather as it was"
    )


@check(gate=True, weight=0, visible=True)
def test_listens(site):
    """The server listens on PORT, and on loopback only."""
    site.expect_loopback_only()


@check(gate=True, weight=2, visible=True)
def test_streamable_http(site, wttr):
    """A POST to /mcp calls get_weather."""
    expect_weather(site.call("get_weather", {"city": "Mumbai"}), wttr.places["mumbai"], STREAMABLE)
