"""Plain HTTP to the model, and arguments compared as canonical JSON text."""

import asyncio
import json
import os
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import httpx
from fastmcp import Client


async def listed():
    async with Client(os.environ["MCP_URL"]) as client:
        return {t.name: {"description": t.description, "parameters": t.input_schema} for t in await client.list_tools()}


def number(text):
    return int(float(text)) if float(text).is_integer() else float(text)


def canonical(name, arguments):
    properties = offered[name]["parameters"].get("properties", {})
    defaults = {key: each["default"] for key, each in properties.items() if "default" in each}
    return json.dumps(json.loads(json.dumps({**defaults, **arguments}), parse_float=number), sort_keys=True)


offered, counts, unsteady = asyncio.run(listed()), Counter(scored=0, failed=0, right_tool=0, right_call=0), []
tools = [{"type": "function", "function": {"name": name, **each}} for name, each in offered.items()]
api = httpx.Client(headers={"Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"}, timeout=60)
for case in json.loads(Path(sys.argv[1]).read_bytes()):
    outcomes, name = set(), case["tool"]
    body = {"model": "any", "tools": tools, "messages": [{"role": "user", "content": case["question"]}]}
    for _ in range(int(sys.argv[2])):
        try:
            reply = api.post(f"{os.environ['OPENAI_BASE_URL']}/chat/completions", json=body).raise_for_status().json()
        except httpx.HTTPError:
            counts["failed"] += 1
            continue
        calls = [each["function"] for each in reply["choices"][0]["message"].get("tool_calls") or []]
        tool = [each["name"] for each in calls] == [name] * bool(name)
        whole = tool and not name
        if tool and name:
            with suppress(ValueError, TypeError):
                whole = canonical(name, json.loads(calls[0]["arguments"])) == canonical(name, case["arguments"])
        counts.update(scored=1, right_tool=tool, right_call=whole)
        outcomes.add(whole)
    unsteady += [case["question"]] * (len(outcomes) == 2)
print(json.dumps({**counts, "unsteady": unsteady}))
