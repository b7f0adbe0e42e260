"""The SDK's low-level server, which reports only the first problem."""

import os

import anyio
import jsonschema
import mcp_types as T
from fastmcp import Client
from mcp.server import Server
from mcp.server.stdio import stdio_server

backend = Client(os.environ["BACKEND_URL"])


def refusal(text):
    return T.CallToolResult(content=[T.TextContent(text=text)], is_error=True)


async def call_tool(ctx, params):
    schemas = {tool.name: tool.input_schema for tool in await backend.list_tools()}
    if params.name not in schemas:
        return refusal("There is no such tool.")
    arguments = params.arguments or {}
    for name in arguments.keys() - schemas[params.name].get("properties", {}).keys():
        return refusal(f"What is {name}?")
    try:
        jsonschema.validate(arguments, schemas[params.name])
    except jsonschema.ValidationError as error:
        return refusal(f"{list(error.path)} {error.message}")
    return await backend.call_tool_mcp(params.name, arguments)


async def list_tools(ctx, params):
    return T.ListToolsResult(tools=await backend.list_tools())


async def main():
    server = Server("gateway", on_list_tools=list_tools, on_call_tool=call_tool)
    async with backend, stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


anyio.run(main)
