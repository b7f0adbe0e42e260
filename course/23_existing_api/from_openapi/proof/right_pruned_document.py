"""It cuts the document down and rewrites it, before FastMCP sees it."""

import os

import httpx2
from fastmcp import FastMCP
from mcp_types import ToolAnnotations

url = os.environ["SHOP_API_URL"]
document, paths = httpx2.get(url + "/openapi.json").json(), {}
for name, method, path in [
    ("find_orders", "get", "/v1/orders"),
    ("get_order", "get", "/v1/orders/{id}"),
    ("get_product", "get", "/v1/products/{id}"),
    ("create_shipment", "post", "/v1/shipments"),
]:
    words = {"operationId": name, "description": f"Use this to {name.replace('_', ' ')}."}
    item = document["paths"][path]
    paths[path] = {method: item[method] | words, "parameters": item.get("parameters", [])}


def mark(route, tool):
    if tool.name != "create_shipment":
        tool.annotations = ToolAnnotations(read_only_hint=True)


client = httpx2.AsyncClient(base_url=url, headers={"authorization": "Bearer " + os.environ["SHOP_API_KEY"]}, timeout=60)
FastMCP.from_openapi(document | {"paths": paths}, client, mcp_component_fn=mark, validate_output=False).run()
