import asyncio
import json
import os
import sys
import tomllib
from pathlib import Path

from fastmcp import Client
from openai import AsyncOpenAI, omit

CONFIG = tomllib.loads((Path(__file__).parent / "connectors.toml").read_text(encoding="utf-8"))


async def granted_tools(role: str) -> dict:
    """For each tool's name, a pair: its connector's address, and the tool as list_tools() gave it."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    granted = {}
    for connector, names in CONFIG["roles"].get(role, {}).items():
        url = CONFIG["connectors"][connector]
        async with Client(url) as client:
            for tool in await client.list_tools():
                if tool.name in names:
                    granted[tool.name] = (url, tool)
    return granted
    ### END SOLUTION


async def run_call(granted: dict, name: str, arguments: dict) -> str:
    """What to tell the model. The model chose `name`."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    if name not in granted:
        return "Your role is not granted that tool."
    async with Client(granted[name][0]) as client:
        result = await client.call_tool(name, arguments, raise_on_error=False)
    return "\n".join(block.text for block in result.content if block.type == "text")
    ### END SOLUTION


async def ask(role: str, question: str) -> str:
    granted = await granted_tools(role)
    functions = [
        {"name": name, "description": tool.description, "parameters": tool.input_schema}
        for name, (_, tool) in granted.items()
    ]
    tools = [{"type": "function", "function": function} for function in functions] or omit  # The API refuses [].
    messages = [{"role": "user", "content": question}]
    async with AsyncOpenAI() as llm:
        for _ in range(5):
            reply = await llm.chat.completions.create(
                model=os.environ["OPENAI_MODEL"], messages=messages, tools=tools, reasoning_effort="none"
            )
            message = reply.choices[0].message
            if not message.tool_calls:
                return message.content
            messages.append(message)
            for call in message.tool_calls:
                result = await run_call(granted, call.function.name, json.loads(call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    sys.exit("The model had no answer after 5 steps.")


if __name__ == "__main__":
    print(asyncio.run(ask(sys.argv[1], sys.argv[2])))
