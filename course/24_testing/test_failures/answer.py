import httpx
import pytest
from fastmcp import Client
from parcels import make_server

pytestmark = pytest.mark.anyio
KEY = "key-for-tests"


async def track(*replies):
    """The carrier gives these replies in turn, and then the last one again. Gives the result, and the requests."""
    requests = []

    def carrier(request):
        requests.append(request)
        reply = replies[min(len(requests), len(replies)) - 1]
        if isinstance(reply, Exception):
            raise reply
        return reply

    async with Client(make_server(httpx.MockTransport(carrier), KEY)) as client:
        return await client.call_tool("track_parcel", {"number": "P1"}, raise_on_error=False), requests


async def test_it_works_on_a_good_day():
    result, requests = await track(httpx.Response(200, json={"status": "delivered"}))
    assert not result.is_error


### BEGIN SOLUTION
#> # Add your tests here.
async def test_the_request_and_the_result():
    result, (request,) = await track(httpx.Response(200, json={"status": "at the depot"}))
    assert (request.method, request.url.path) == ("GET", "/parcels/P1")
    assert request.headers["X-API-Key"] == KEY
    assert result.structured_content == {"number": "P1", "status": "at the depot"}


async def test_the_third_try_can_succeed():
    result, requests = await track(httpx.Response(500), httpx.Response(503), httpx.Response(200, json={"status": "x"}))
    assert result.structured_content == {"number": "P1", "status": "x"}
    sent = [(request.method, request.url.path, request.headers.get("X-API-Key")) for request in requests]
    assert sent == [("GET", "/parcels/P1", KEY)] * 3


@pytest.mark.parametrize(
    ("reply", "tries"), [(httpx.Response(404), 1), (httpx.Response(500), 3), (httpx.ReadTimeout("slow"), 1)]
)
async def test_a_failure(reply, tries):
    result, requests = await track(reply)
    assert result.is_error
    assert len(requests) == tries
    assert KEY not in result.content[0].text


async def test_a_web_page_is_an_error():
    result, requests = await track(httpx.Response(200, text="<html>Please sign in</html>"))
    assert result.is_error
    assert KEY not in result.content[0].text
### END SOLUTION
