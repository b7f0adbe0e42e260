"""One open client for each connector, and the Responses API."""

import asyncio
import json
import os
import sys
import tomllib
from contextlib import AsyncExitStack
from pathlib import Path

from fastmcp import Client
from openai import AsyncOpenAI


async def main(role, question):
    config = tomllib.loads(Path(__file__).with_name("connectors.toml").read_text(encoding="utf-8"))
    grants, owners, tools = config["roles"].get(role) or {}, {}, []
    async with AsyncExitStack() as stack, AsyncOpenAI() as llm:
        for connector in sorted(grants):
            client = await stack.enter_async_context(Client(config["connectors"][connector], mode="legacy"))
            listed = {tool.name: tool for tool in await client.list_tools()}
            for name in listed.keys() & grants[connector]:
                owners[name] = client
                tools.append({"type": "function", "name": name, "parameters": listed[name].input_schema})
        request = {"input": question}
        while True:
            reply = await llm.responses.create(model=os.environ["OPENAI_MODEL"], tools=tools, **request)
            request = {"input": [], "previous_response_id": reply.id}
            for call in (item for item in reply.output if item.type == "function_call"):
                try:
                    text = str((await owners[call.name].call_tool_mcp(call.name, json.loads(call.arguments))).content)
                except Exception as error:
                    text = f"Not done: {error}"
                request["input"].append({"type": "function_call_output", "call_id": call.call_id, "output": text})
            if not request["input"]:
                return reply.output_text


print(asyncio.run(main(*sys.argv[1:])))
