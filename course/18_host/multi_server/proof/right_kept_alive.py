"""Enters a client for each call, in a legacy version; the transport keeps the process alive."""

import asyncio
import json
import os
import re
import sys
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from fastmcp import Client
from fastmcp.client.transports import StdioTransport, StreamableHttpTransport
from openai import AsyncOpenAI

llm = AsyncOpenAI()


def make_client(entry):
    if "command" in entry:
        return Client(StdioTransport(**entry, keep_alive=True), mode="legacy")
    return Client(StreamableHttpTransport(**entry), mode="legacy")


async def connect(stack, servers):
    routes = {}
    for server in servers:
        try:
            client = make_client(servers[server])
            async with client:
                for tool in await client.list_tools():
                    letters = [c if re.fullmatch("[a-zA-Z0-9-]", c) else "_" for c in server + "__" + tool.name]
                    routes["".join(letters)] = client, tool
            stack.push_async_callback(client.close)
        except Exception:
            sys.stderr.write(server + " is down\n")
    return routes


async def run_call(routes, name, arguments):
    client, tool = routes[name]
    try:
        async with client:
            result = await client.call_tool_mcp(tool.name, arguments)
        return "\n".join(block.text for block in result.content if block.type == "text")
    except Exception as error:
        return f"The call failed, and the server may be gone. {error}"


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
