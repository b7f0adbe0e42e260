import asyncio
import json
import os
import re
import sys
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from fastmcp import Client
from fastmcp.client.transports import StdioTransport, StreamableHttpTransport
from mcp import ConnectionClosedError, MCPError
from openai import AsyncOpenAI

llm = AsyncOpenAI()


async def connect(stack: AsyncExitStack, servers: dict) -> dict:
    routes = {}
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    for server, entry in servers.items():
        try:
            if "url" in entry:
                transport = StreamableHttpTransport(entry["url"], headers=entry.get("headers"))
            else:
                transport = StdioTransport(entry["command"], entry["args"], env=entry.get("env"))
            client = await stack.enter_async_context(Client(transport))
            tools = await client.list_tools()
        except Exception:
            print(f"The server {server} is left out.", file=sys.stderr)
            continue
        for tool in tools:
            routes[re.sub(r"[^a-zA-Z0-9_-]", "_", f"{server}__{tool.name}")] = (client, tool)
    ### END SOLUTION
    return routes


async def run_call(routes: dict, name: str, arguments: dict) -> str:
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    client, tool = routes[name]
    try:
        result = await client.call_tool(tool.name, arguments, raise_on_error=False)
    except Exception as error:
        if isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError) and client.is_connected():
            return f"The server refused the call: {error}"
        return "The server has died."
    return "\n".join(block.text for block in result.content if block.type == "text")
    ### END SOLUTION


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
            reply = await llm.chat.completions.create(
                model=os.environ["OPENAI_MODEL"], messages=messages, tools=tools, reasoning_effort="none"
            )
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
