"""A streamed reply, recursion in place of a loop, and tool names checked before the server is asked."""

import asyncio
import json
import os
import sys

from fastmcp import Client
from openai import OpenAI

llm = OpenAI()


def read_stream(messages, tools):
    text, calls = "", {}
    options = {"model": os.environ["OPENAI_MODEL"], "messages": messages, "tools": tools, "stream": True}
    for chunk in llm.chat.completions.create(**options):
        delta = chunk.choices[0].delta
        text += delta.content or ""
        for part in delta.tool_calls or []:
            new = {"id": part.id, "type": "function", "function": {"name": part.function.name, "arguments": ""}}
            calls.setdefault(part.index, new)["function"]["arguments"] += part.function.arguments
    return text, list(calls.values())


async def outcome(client, known, name, arguments):
    if name not in known:
        return "No such tool."
    try:
        arguments = json.loads(arguments)
    except json.JSONDecodeError:
        arguments = None
    if type(arguments) is not dict:
        return "Send an object."
    try:
        return str((await client.call_tool_mcp(name, arguments)).content)
    except Exception as error:
        return str(error)


async def step(client, messages, left):
    known = {
        tool.name: {"name": tool.name, "description": f"MCP: {tool.description}", "parameters": tool.input_schema}
        for tool in await client.list_tools()
    }
    text, calls = read_stream(messages, [{"type": "function", "function": each} for each in known.values()])
    if not calls:
        return f"Answer: {text}"
    if left == 1:
        sys.exit("Too many steps.")
    messages = [*messages, {"role": "assistant", "content": text, "tool_calls": calls}]
    for call in reversed(calls):
        content = await outcome(client, known, **call["function"])
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": content})
    return await step(client, messages, left - 1)


async def main():
    async with Client(os.environ["MCP_URL"]) as client:
        start = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": sys.argv[1]}]
        print(await step(client, start, 5))


asyncio.run(main())
