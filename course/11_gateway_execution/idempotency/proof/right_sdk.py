"""The SDK's low-level server. It stores a refusal first, and replaces it with the result."""

import json
import os
import sqlite3

import anyio
import mcp_types as T
from fastmcp import Client
from mcp.server import Server
from mcp.server.stdio import stdio_server

db = sqlite3.connect(os.environ["GATEWAY_STATE"])
db.execute("CREATE TABLE IF NOT EXISTS runs (key PRIMARY KEY, request, result)")
done = {}
backend = Client(os.environ["BACKEND_URL"])


def refusal(text):
    return T.CallToolResult(content=[T.TextContent(text=text)], is_error=True)


def store(key, request, result):
    with db:
        db.execute("REPLACE INTO runs VALUES (?, ?, ?)", [key, json.dumps(request), result.model_dump_json()])


async def forward(name, arguments):
    async with backend.new() as client:
        return await client.call_tool_mcp(name, arguments)


async def call_tool(ctx, params):
    request, key = [params.name, params.arguments], (ctx.meta or {}).get("gateway/idempotency_key")
    if key is None:
        return await forward(*request)
    if key in done:
        await done[key].wait()
    elif not db.execute("SELECT 1 FROM runs WHERE key = ?", [key]).fetchone():
        done[key] = anyio.Event()
        store(key, request, refusal("The outcome is unknown."))
        try:
            store(key, request, await forward(*request))
        except Exception:
            return refusal("The backend went away.")
        finally:
            done[key].set()
    first, result = db.execute("SELECT request, result FROM runs WHERE key = ?", [key]).fetchone()
    same = json.dumps(json.loads(first), sort_keys=True) == json.dumps(request, sort_keys=True)
    return T.CallToolResult.model_validate_json(result) if same else refusal("Wrong key.")


async def list_tools(ctx, params):
    return T.ListToolsResult(tools=await backend.list_tools())


async def main():
    server = Server("gateway", on_list_tools=list_tools, on_call_tool=call_tool)
    async with backend, stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


anyio.run(main)
