from unittest.mock import Mock

import httpx
import parcels
import pytest
from fastmcp import Client

GOOD = httpx.Response(200, json={"status": "weighed"})
CASES = {
    "good": ([GOOD], True),
    "page": ([httpx.Response(200, html="<p>")], False),
    "missing": ([httpx.Response(404, json={"status": "missing"})], False),
    "late": ([httpx.Response(599), httpx.Response(502), GOOD], True),
    "down": ([httpx.Response(500)] * 3, False),
    "slow": ([httpx.ReadTimeout("slow")], False),
}


@pytest.fixture(params=CASES)
def case(request):
    return CASES[request.param]


async def test_the_table(case):
    replies, works = case
    handler = Mock(side_effect=replies)
    async with Client(parcels.make_server(httpx.MockTransport(handler), "k-123")) as client:
        result = await client.call_tool_mcp("track_parcel", {"number": "Z9"})
    assert result.is_error is not works and "k-123" not in result.model_dump_json()
    assert not works or result.structured_content == {"number": "Z9", "status": "weighed"}
    assert handler.call_count == len(replies)
    for (request,), _ in handler.call_args_list:
        assert request.method == "GET"
        assert request.url.path == "/parcels/Z9" and request.headers["x-api-key"] == "k-123"
