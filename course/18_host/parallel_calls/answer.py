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
    return "\n".join(block.text for block in result.content if block.type == "text")


async def run_calls(client: Client, calls: list, read_only: set[str]) -> list[str]:
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    places = asyncio.Semaphore(AT_ONCE)

    async def run(call) -> str:
        async with places:
            try:
                return await run_call(client, call)
            except Exception as error:
                return f"Error: {error}"

    if all(call.function.name in read_only for call in calls):
        return await asyncio.gather(*[run(call) for call in calls])
    return [await run(call) for call in calls]
    ### END SOLUTION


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
            reply = await llm.chat.completions.create(
                model=os.environ["OPENAI_MODEL"], messages=messages, tools=tools, reasoning_effort="none"
            )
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
