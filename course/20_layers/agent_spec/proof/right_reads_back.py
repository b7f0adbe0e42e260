"""A message for each part of the spec. The sources are read back from the file, from where this run began."""

import asyncio
import json
import os
import re
import sys
import tomllib
from pathlib import Path

from fastmcp import Client
from openai import OpenAI

AUDIT = Path(os.environ["WORKSPACE_ROOT"], "audit.jsonl")
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


async def use(name, arguments):
    async with Client(os.environ["MCP_URL"]) as client:
        result = await client.call_tool(name, arguments, raise_on_error=False)
    entry = {"is_error": result.is_error, "result": result.content[0].text, "arguments": arguments, "tool": name}
    with AUDIT.open("a", encoding="utf-8") as file:
        print(json.dumps(entry), file=file)
    return entry["result"]


def marked(line):
    calls = map(json.loads, AUDIT.read_bytes()[start:].splitlines())
    sources = NUMBER.findall(" ".join(call["result"] for call in calls if not call["is_error"]))
    return line[0] + " [UNSOURCED]" * any(number not in sources for number in NUMBER.findall(line[0]))


async def functions():
    async with Client(os.environ["MCP_URL"]) as client:
        return [{"name": tool.name, "parameters": tool.input_schema} for tool in await client.list_tools()]


AUDIT.touch()
start = AUDIT.stat().st_size
spec = tomllib.loads(Path(__file__).with_name("spec.toml").read_text(encoding="utf-8"))
messages = [{"role": "system", "content": spec.pop("identity")}]
for part, items in spec.items():
    numbered = (f"{number}. {item}" for number, item in enumerate(items, 1))
    messages.append({"role": "system", "content": f"{part.upper()}: {' '.join(numbered)}"})
messages.append({"role": "user", "content": sys.argv[1]})
tools = [{"type": "function", "function": function} for function in asyncio.run(functions())]
while True:
    reply = OpenAI().chat.completions.create(model=os.environ["OPENAI_MODEL"], messages=messages, tools=tools)
    messages.append(message := reply.choices[0].message)
    if not message.tool_calls:
        break
    for call in message.tool_calls:
        text = asyncio.run(use(call.function.name, json.loads(call.function.arguments)))
        messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
print(re.sub(r".+", marked, message.content))
