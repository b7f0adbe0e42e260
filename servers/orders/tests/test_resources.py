"""What a person sees: the page, and an order as a resource."""

import json

import pytest
from fastmcp import Client
from mcp.shared.exceptions import MCPError
from mcp_types import ResourceTemplateReference

from orders_mcp.server import create_server

pytestmark = pytest.mark.anyio


@pytest.fixture
async def client(path):
    async with Client(create_server(path)) as connected:
        yield connected


async def test_the_list_has_a_page_that_cannot_refund(client):
    ui = {tool.name: tool.meta.get("ui", {}) for tool in await client.list_tools()}
    [page] = await client.read_resource(ui["find_orders"]["resourceUri"])
    assert page.mime_type == "text/html;profile=mcp-app" and "ui/initialize" in page.text
    assert ui["refund_order"]["visibility"] == ui["run_sql"]["visibility"] == ["model"]


async def test_an_order_is_a_resource(client, call):
    [order] = await client.read_resource("orders://order/1001")
    assert json.loads(order.text) == await call("get_order", order_id=1001)
    with pytest.raises(MCPError, match="no order 7"):
        await client.read_resource("orders://order/7")


@pytest.mark.parametrize(
    "typed, first, total", [("", "1120", 120), ("100", "1009", 9), ("%", None, 0), ("20", None, 0)]
)
async def test_ids_are_suggested(client, typed, first, total):
    template = ResourceTemplateReference(uri="orders://order/{order_id}")
    found = await client.complete(template, {"name": "order_id", "value": typed})
    assert next(iter(found.values), None) == first
    assert (len(found.values), found.total, found.has_more) == (min(total, 100), total, total > 100)
