"""The Responses API, which keeps the conversation, with the calls of a step made together."""

import asyncio
import json
import os
import sys

from fastmcp import Client
from openai import AsyncOpenAI


async def output_of(client, call):
    try:
        result = await client.call_tool_mcp(call.name, {**json.loads(call.arguments)})
        text = json.dumps([getattr(block, "text", None) for block in result.content])
    except Exception as error:
        text = f"That failed: {error}"
    return {"type": "function_call_output", "call_id": call.call_id, "output": text}


async def main():
    async with AsyncOpenAI() as llm, Client(os.environ["MCP_URL"]) as client:
        tools = [
            {"type": "function", "name": each.name, "description": each.description, "parameters": each.input_schema}
            for each in await client.list_tools()
        ]
        request = {"input": sys.argv[1]}
        for _ in range(5):
            reply = await llm.responses.create(model=os.environ["OPENAI_MODEL"], tools=tools, **request)
            calls = [item for item in reply.output if item.type == "function_call"]
            if not calls:
                print(reply.output_text)
                return 0
            outputs = await asyncio.gather(*(output_of(client, call) for call in calls))
            request = {"input": outputs, "previous_response_id": reply.id}
    print("Out of steps.", file=sys.stderr)
    return 3


sys.exit(asyncio.run(main()))
