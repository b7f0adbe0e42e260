"""The SDK's low-level server, which cleans the whole reply as plain data."""

import os
import re

import anyio
import mcp_types as T
from fastmcp import Client
from mcp.server import Server
from mcp.server.stdio import stdio_server

known = [re.escape(os.environ[name]) for name in ("SERPER_API_KEY", "OPENAI_API_KEY") if os.environ.get(name)]
known.sort(key=len, reverse=True)
SECRET = re.compile("|".join([*known, "sk-[a-zA-Z0-9]{20,}"]))
backend = Client(os.environ["BACKEND_URL"])


def refusal(text):
    return T.CallToolResult(content=[T.TextContent(text=text)], is_error=True)


def shorten(value):
    value = SECRET.sub("[REDACTED]", value) if isinstance(value, str) else value
    if isinstance(value, str) and len(value) > 2000:
        return f"{value[:1000]} <{len(value) - 2000} more> {value[-1000:]}"
    if isinstance(value, dict):
        return {key: shorten(item) for key, item in value.items()}
    return [shorten(item) for item in value] if isinstance(value, list) else value


async def call_tool(ctx, params):
    try:
        result = await backend.call_tool_mcp(params.name, params.arguments or {})
    except Exception as error:
        result = refusal(str(error))
    wire = result.model_dump(mode="json", by_alias=True)
    wire["content"] = [shorten(block) if block["type"] == "text" else block for block in wire["content"]]
    return T.CallToolResult.model_validate(wire | {"structuredContent": shorten(wire["structuredContent"])})


async def list_tools(ctx, params):
    return T.ListToolsResult(tools=await backend.list_tools())


async def main():
    server = Server("gateway", on_list_tools=list_tools, on_call_tool=call_tool)
    async with backend, stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


anyio.run(main)
