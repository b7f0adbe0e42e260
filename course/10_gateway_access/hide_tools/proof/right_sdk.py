"""The SDK's low-level server, with one client for its whole life."""

import os

import anyio
import mcp_types as T
from fastmcp import Client
from mcp.server import Server
from mcp.server.stdio import stdio_server

TOOLS = {
    "researcher": "get_weather web_search fetch_page",
    "reader": "read_file list_directory",
    "assistant": "get_weather web_search fetch_page read_file list_directory write_file send_alert",
}
allowed = TOOLS.get(os.getenv("GATEWAY_ROLE"), "").split()
backend = Client(os.environ["BACKEND_URL"])


def refusal(text):
    return T.CallToolResult(content=[T.TextContent(text=text)], is_error=True)


async def call_tool(ctx, params):
    if params.name not in allowed:
        return refusal("Not for this role.")
    return await backend.call_tool_mcp(params.name, params.arguments or {})


async def list_tools(ctx, params):
    return T.ListToolsResult(tools=[tool for tool in await backend.list_tools() if tool.name in allowed])


async def main():
    server = Server("gateway", on_list_tools=list_tools, on_call_tool=call_tool)
    async with backend, stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


anyio.run(main)
