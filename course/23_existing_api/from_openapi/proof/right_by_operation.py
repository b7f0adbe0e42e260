"""A provider, a function that chooses by operationId, and the key from an auth function."""

import os

import httpx2
from fastmcp import FastMCP
from fastmcp.server.providers.openapi import MCPType, OpenAPIProvider
from mcp_types import ToolAnnotations

NAMES = {
    "ordersList": "find_orders",
    "ordersRetrieve": "get_order",
    "productsRetrieve": "get_product",
    "shipmentsCreate": "create_shipment",
}


def sign(request):
    request.headers["Authorization"] = f"Bearer {os.environ['SHOP_API_KEY']}"
    return request


def describe(route, tool):
    tool.description = f"Sends {route.method} {route.path} to the shop."
    tool.annotations = ToolAnnotations(read_only_hint=route.method != "POST", open_world_hint=False)


provider = OpenAPIProvider(
    httpx2.get(os.environ["SHOP_API_URL"] + "/openapi.json").json(),
    httpx2.AsyncClient(base_url=os.environ["SHOP_API_URL"], auth=sign, timeout=60),
    route_map_fn=lambda route, _: MCPType.TOOL if route.operation_id in NAMES else MCPType.EXCLUDE,
    mcp_names=NAMES,
    mcp_component_fn=describe,
)
FastMCP("shop", providers=[provider]).run()
