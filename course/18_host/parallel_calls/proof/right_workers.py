"""A pool of workers that share one iterator."""

import asyncio
import json
import os
import sys

from fastmcp import Client
from openai import AsyncOpenAI

AT_ONCE = 3

llm = AsyncOpenAI()


async def run_call(client: Client, call) -> str:
    result = await client.call_tool(call.function.name, json.loads(call.function.arguments))
    return result.content[0].text


async def run_calls(client, calls, read_only):
    texts, waiting = [""] * len(calls), enumerate(calls)

    async def work():
        for index, call in waiting:
            try:
                texts[index] = await run_call(client, call)
            except Exception as error:
                texts[index] = f"{type(error).__name__}: {error}"

    async with asyncio.TaskGroup() as group:
        for _ in range(AT_ONCE if {call.function.name for call in calls} <= read_only else 1):
            group.create_task(work())
    return texts


async def ask(question: str) -> str:
    async with Client(os.environ["MCP_URL"]) as client:
        listed = await client.list_tools()
        read_only = {tool.name for tool in listed if tool.annotations and tool.annotations.read_only_hint}
        tools = [
            {
                "type": "function",
                "function": {"name": tool.name, "description": tool.description, "parameters": tool.input_schema},
            }
            for tool in listed
        ]
        messages = [{"role": "user", "content": question}]
        for _ in range(5):
            reply = await llm.chat.completions.create(model=os.environ["OPENAI_MODEL"], messages=messages, tools=tools)
            message = reply.choices[0].message
            if not message.tool_calls:
                return message.content
            messages.append(message)
            texts = await run_calls(client, message.tool_calls, read_only)
            for call, text in zip(message.tool_calls, texts, strict=True):
                messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
    sys.exit("The model had no answer after 5 steps.")


if __name__ == "__main__":
    print(asyncio.run(ask(sys.argv[1])))
