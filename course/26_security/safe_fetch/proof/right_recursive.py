"""Async and recursive, with httpx's URLs, and the last address in its long form."""

import os
from ipaddress import ip_address

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

mcp = FastMCP("reader")
network = httpx.AsyncClient(base_url=os.environ["NETWORK_URL"], timeout=60)


async def visit(url, left):
    if url.scheme not in {"http", "https"}:
        raise ToolError("Bad scheme")
    found = [ip_address(each) for each in (await network.get("/resolve", params={"name": url.host})).json()]
    found = [getattr(each, "ipv4_mapped", None) or each for each in found]
    if not found or any(each.is_multicast or not each.is_global for each in found):
        raise ToolError(f"Refused: {found}")
    page = (await network.get("/request", params={"url": str(url), "address": found[-1].exploded})).json()
    if page["status"] in (301, 302, 303, 307, 308) and left and page["location"]:
        return await visit(url.join(page["location"]), left - 1)
    if page["status"] != 200:
        raise ToolError(f"HTTP {page['status']}")
    return page["text"]


@mcp.tool
async def fetch_page(url: str) -> str:
    """Read a page."""
    return await visit(httpx.URL(url), 5)


mcp.run()
