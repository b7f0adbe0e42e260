"""An argument a line, as Python writes it, with its own record of what is always allowed."""

import asyncio
import json
import os
import sys

from fastmcp import Client
from mcp import MCPError
from openai import AsyncOpenAI

TRUSTED = {"get_weather"}

llm = AsyncOpenAI()


def ask_person(question: str) -> str:
    """Show the question and wait for a line. With nobody there, the reply is empty."""
    print(f"{question}\ny = yes, a = always for this tool, anything else = no", flush=True)
    return sys.stdin.readline().strip().lower()


always = []


def allowed(name, arguments):
    if name in TRUSTED or name in always:
        return True
    match ask_person("\n".join([name, *(f"  {key} = {value!r}" for key, value in arguments.items())])):
        case "a":
            always.append(name)
            return True
        case reply:
            return reply == "y"


async def run_call(client, tool, arguments):
    if not allowed(tool.name, arguments):
        return "Refused."
    try:
        result = await client.call_tool_mcp(tool.name, arguments)
    except MCPError as error:
        return error.message
    return json.dumps([block.text for block in result.content])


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
