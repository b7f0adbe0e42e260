"""The SDK's low-level server, which compares the parts of a path."""

import os
from pathlib import Path

import anyio
import mcp_types as T
from fastmcp import Client
from mcp.server import Server
from mcp.server.stdio import stdio_server

root = Path(os.environ["WORKSPACE_ROOT"]).resolve()
backend = Client(os.environ["BACKEND_URL"])


def refusal(text):
    return T.CallToolResult(content=[T.TextContent(text=text)], is_error=True)


async def call_tool(ctx, params):
    arguments = dict(params.arguments or {})
    if "file_path" in arguments:
        try:
            path = root.joinpath(arguments["file_path"]).resolve()
            if any(part.is_symlink() for part in (path, *path.parents)):
                raise ValueError
            spellings = [path, Path(os.path.normpath(root / arguments["file_path"]))]
            spellings = spellings if spellings[1].is_relative_to(root) else [path]
            ways = [[part.lower() for part in each.relative_to(root).parts] for each in spellings]
        except (TypeError, ValueError):
            return refusal("Give a path in the workspace.")
        if any(parts[:1] in ([".env"], [".git"]) or parts[:2] == ["config", "production_keys.json"] for parts in ways):
            return refusal("Protected.")
        for name in (".env", ".git", "config/production_keys.json"):
            if (root / name).resolve() in (path, *path.parents):
                return refusal("Protected.")
        arguments["file_path"] = str(path)
    return await backend.call_tool_mcp(params.name, arguments)


async def list_tools(ctx, params):
    return T.ListToolsResult(tools=await backend.list_tools())


async def main():
    server = Server("gateway", on_list_tools=list_tools, on_call_tool=call_tool)
    async with backend, stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


anyio.run(main)
