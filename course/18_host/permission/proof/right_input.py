"""Asks with input() on a thread, and shows the call on stderr."""

import asyncio
import json
import os
import sys

from fastmcp import Client
from openai import AsyncOpenAI

TRUSTED = {"get_weather"}

llm = AsyncOpenAI()


standing = dict.fromkeys(TRUSTED, "a")


async def run_call(client, tool, arguments):
    if standing.get(tool.name) != "a":
        print(json.dumps({"tool": tool.name, "arguments": arguments}, indent=2), file=sys.stderr)
        try:
            standing[tool.name] = await asyncio.to_thread(input, "y, a or n? ")
        except EOFError:
            standing[tool.name] = "n"
    if standing[tool.name] in ("y", "a"):
        try:
            return str((await client.call_tool(tool.name, arguments, raise_on_error=False)).content)
        except Exception as error:
            return str(error)
    return f"{tool.name} was not allowed."


async def ask(question: str) -> str:
    async with Client(os.environ["MCP_URL"]) as client:
        listed = {tool.name: tool for tool in await client.list_tools()}
        tools = [
            {
                "type": "function",
                "function": {"name": name, "description": tool.description, "parameters": tool.input_schema},
            }
            for name, tool in listed.items()
        ]
        messages = [{"role": "user", "content": question}]
        for _ in range(5):
            reply = await llm.chat.completions.create(model=os.environ["OPENAI_MODEL"], messages=messages, tools=tools)
            message = reply.choices[0].message
            if not message.tool_calls:
                return message.content
            messages.append(message)
            for call in message.tool_calls:
                text = await run_call(client, listed[call.function.name], json.loads(call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
    sys.exit("The model had no answer after 5 steps.")


if __name__ == "__main__":
    print(asyncio.run(ask(sys.argv[1])))
