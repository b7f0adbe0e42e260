"""The SDK's low-level server, with one strict pattern in place of a parser."""

import os
import re
from urllib.parse import urljoin

import anyio
import mcp_types as T
from fastmcp import Client
from mcp.server import Server
from mcp.server.stdio import stdio_server

hosts = "|".join(map(re.escape, os.environ["ALLOWED_HOSTS"].lower().split(",")))
allowed = re.compile(rf"https://({hosts})\.?(:\d+)?([/?#]|\Z)", re.IGNORECASE | re.ASCII)
backend = Client(os.environ["BACKEND_URL"])


def refusal(text):
    return T.CallToolResult(content=[T.TextContent(text=text)], is_error=True)


async def call_tool(ctx, params):
    if params.name != "fetch_page":
        return await backend.call_tool_mcp(params.name, params.arguments or {})
    trail = [params.arguments["url"]]
    while len(trail) <= 4 and allowed.match(trail[-1]):
        result = await backend.call_tool_mcp("fetch_page", {"url": trail[-1]})
        if "location" not in (result.structured_content or {}):
            return result
        try:
            trail.append(urljoin(trail[-1], result.structured_content["location"]))
        except ValueError:
            break
    return refusal(f"Stopped at {trail[-1]}")


async def list_tools(ctx, params):
    return T.ListToolsResult(tools=await backend.list_tools())


async def main():
    server = Server("gateway", on_list_tools=list_tools, on_call_tool=call_tool)
    async with backend, stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


anyio.run(main)
