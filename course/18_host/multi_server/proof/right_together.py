"""Connects to all at once, through FastMCP's own reading of an entry."""

import asyncio
import json
import logging
import os
import re
import sys
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from fastmcp import Client
from fastmcp.mcp_config import MCPConfig
from openai import AsyncOpenAI

llm = AsyncOpenAI()


async def connect(stack, servers):
    async def one(server, entry):
        client = Client(MCPConfig.from_dict({"mcpServers": {server: entry}}).mcpServers[server].to_transport())
        await stack.enter_async_context(client)
        return [(f"{server}__{tool.name}", (client, tool)) for tool in await client.list_tools()]

    outcomes = await asyncio.gather(*(one(*item) for item in servers.items()), return_exceptions=True)
    routes = {}
    for server, outcome in zip(servers, outcomes, strict=True):
        if isinstance(outcome, Exception):
            logging.warning("skipping %s: %s", server, outcome)
        else:
            routes.update((re.sub(r"[^\w-]", "_", name, flags=re.ASCII), route) for name, route in outcome)
    return routes


async def run_call(routes, name, arguments):
    try:
        result = await routes[name][0].call_tool_mcp(routes[name][1].name, arguments)
        return " ".join(block.text for block in result.content if block.type == "text")
    except Exception as error:
        return f"{name} failed: {error}"


async def ask(servers: dict, question: str) -> str:
    stack = AsyncExitStack()
    try:
        routes = await connect(stack, servers)
        tools = [
            {
                "type": "function",
                "function": {"name": name, "description": tool.description, "parameters": tool.input_schema},
            }
            for name, (_, tool) in routes.items()
        ]
        messages = [{"role": "user", "content": question}]
        for _ in range(5):
            reply = await llm.chat.completions.create(model=os.environ["OPENAI_MODEL"], messages=messages, tools=tools)
            message = reply.choices[0].message
            if not message.tool_calls:
                return message.content
            messages.append(message)
            for call in message.tool_calls:
                text = await run_call(routes, call.function.name, json.loads(call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
    finally:
        with suppress(Exception):  # A server that has died fails again as we hang up.
            await stack.aclose()
    sys.exit("The model had no answer after 5 steps.")


if __name__ == "__main__":
    config = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    print(asyncio.run(ask(config["mcpServers"], sys.argv[2])))
