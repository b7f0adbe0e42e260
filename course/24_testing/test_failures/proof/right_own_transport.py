import asyncio

import httpx
import pytest
from fastmcp import Client
from fastmcp.exceptions import ToolError
from parcels import make_server


class Carrier(httpx.AsyncBaseTransport):
    def __init__(self, *statuses, body=b'{"status": "lost"}'):
        self.statuses, self.body, self.count = list(statuses), body, 0

    async def handle_async_request(self, request):
        self.count += 1
        if request.headers.get("x-api-key") != "s3cret" or request.url.path != "/parcels/AB12":
            return httpx.Response(401)
        if request.method != "GET":
            return httpx.Response(405)
        if (status := self.statuses.pop(0)) is None:
            raise httpx.ReadTimeout("slow", request=request)
        return httpx.Response(status, content=self.body)


def ask(carrier):
    async def run():
        async with Client(make_server(transport=carrier, api_key="s3cret")) as client:
            return (await client.call_tool("track_parcel", {"number": "AB12"})).data

    return asyncio.run(run())


def test_a_retry():
    assert ask(Carrier(500, 500, 200)) == {"number": "AB12", "status": "lost"}


def test_failures():
    for carrier, count in [(Carrier(404), 1), (Carrier(None), 1), (Carrier(503, 503, 503, 200), 3)]:
        with pytest.raises(ToolError) as caught:
            ask(carrier)
        assert carrier.count == count and "s3cret" not in str(caught.value)
    with pytest.raises(ToolError) as caught:
        ask(Carrier(200, body=b"\xff not JSON"))
    assert "s3cret" not in str(caught.value)
