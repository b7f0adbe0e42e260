"""The Responses API, the spec as JSON, and an audit trail through `logging`, with a time on each line."""

import asyncio
import json
import logging
import os
import re
import sys
import time
import tomllib
from pathlib import Path

from fastmcp import Client
from openai import AsyncOpenAI

audit = logging.Logger("audit")
audit.addHandler(logging.FileHandler(Path(os.environ["WORKSPACE_ROOT"], "audit.jsonl"), encoding="utf-8"))


def numbers(text):
    return {float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", text)}


async def main():
    spec = tomllib.loads(Path(__file__).with_name("spec.toml").read_text(encoding="utf-8"))
    request, known = {"instructions": json.dumps(spec, sort_keys=True), "input": sys.argv[1]}, set()
    async with AsyncOpenAI() as llm, Client(os.environ["MCP_URL"]) as client:
        tools = [{"type": "function", "name": t.name, "parameters": t.input_schema} for t in await client.list_tools()]
        while True:
            reply = await llm.responses.create(model=os.environ["OPENAI_MODEL"], tools=tools, **request)
            request = {"input": [], "previous_response_id": reply.id}
            for call in (item for item in reply.output if item.type == "function_call"):
                arguments = json.loads(call.arguments)
                result = await client.call_tool_mcp(call.name, arguments)
                text = result.content[0].text
                entry = {"tool": call.name, "arguments": arguments, "result": text, "is_error": result.is_error}
                audit.info(json.dumps({"at": time.time(), **entry}, ensure_ascii=False))
                known |= set() if result.is_error else numbers(text)
                request["input"].append({"type": "function_call_output", "call_id": call.call_id, "output": text})
            if not request["input"]:
                break
    for line in reply.output_text.split("\n"):
        print(line + (" [UNSOURCED]" if numbers(line) - known else ""))


asyncio.run(main())
