import os
import re

import httpx2
from fastmcp import FastMCP
from fastmcp.server.providers.openapi import MCPType, RouteMap
from mcp_types import ToolAnnotations

URL = os.environ["SHOP_API_URL"]
KEY = os.environ["SHOP_API_KEY"].strip()  # A pasted line break would put the key into an error.
TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))

document = httpx2.get(f"{URL}/openapi.json", timeout=TIMEOUT).raise_for_status().json()

### BEGIN SOLUTION
#> client = httpx2.AsyncClient(base_url=URL, timeout=TIMEOUT)
#> mcp = FastMCP.from_openapi(document, client)
NAMES = {
    "ordersList": "find_orders",
    "ordersRetrieve": "get_order",
    "productsRetrieve": "get_product",
    "shipmentsCreate": "create_shipment",
}
DESCRIPTIONS = {
    "find_orders": "List orders by customer, status or month. For the next page, pass next as after.",
    "get_order": "Get one order's status and total, by its number.",
    "get_product": "Get a product's name and price, by a code such as TEA-1.",
    "create_shipment": "Send an order to its customer. Each call sends one more parcel.",
}


def allow(method: str, path: str) -> RouteMap:
    return RouteMap(methods=[method], pattern=f"^{re.escape(path)}$", mcp_type=MCPType.TOOL)


def improve(route, tool) -> None:
    tool.description = DESCRIPTIONS[tool.name]
    tool.annotations = ToolAnnotations(read_only_hint=route.method == "GET")


routes = [
    allow("GET", "/v1/orders"),
    allow("GET", "/v1/orders/{id}"),
    allow("GET", "/v1/products/{id}"),
    allow("POST", "/v1/shipments"),
    RouteMap(mcp_type=MCPType.EXCLUDE),
]
client = httpx2.AsyncClient(base_url=URL, headers={"Authorization": f"Bearer {KEY}"}, timeout=TIMEOUT)
mcp = FastMCP.from_openapi(document, client, route_maps=routes, mcp_names=NAMES, mcp_component_fn=improve)
### END SOLUTION

if __name__ == "__main__":
    mcp.run()
