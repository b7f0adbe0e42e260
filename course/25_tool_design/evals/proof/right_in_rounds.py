"""Round by round, all the questions of a round at once, with a system message. It drops defaults, not fills them."""

import asyncio
import json
import os
import sys

from fastmcp import Client
from openai import AsyncOpenAI


def same(a, b):
    return a is b if bool in (type(a), type(b)) else a == b


def points(case, reply, schemas):
    """0 for the wrong tool, 1 for wrong arguments, and 2 for a right call."""
    match case["tool"], reply.choices[0].message.tool_calls or []:
        case None, []:
            return 2
        case name, [only] if only.function.name == name:
            known = schemas[name].get("properties", {})
            try:
                got, wanted = (
                    {
                        key: value
                        for key, value in each.items()
                        if not same(value, known.get(key, {}).get("default", ...))
                    }
                    for each in (json.loads(only.function.arguments), case["arguments"])
                )
            except Exception:
                return 1
            return 1 + (got.keys() == wanted.keys() and all(same(got[key], wanted[key]) for key in got))
    return 0


async def main(path, runs):
    with open(path, encoding="utf-8") as file:
        cases = json.load(file)
    async with Client(os.environ["MCP_URL"]) as client:
        listed = await client.list_tools()
    schemas = {tool.name: tool.input_schema for tool in listed}
    functions = [{"name": t.name, "description": t.description, "parameters": t.input_schema} for t in listed]
    tools = [{"type": "function", "function": each} for each in functions]
    llm, marks = AsyncOpenAI(), [[] for _ in cases]

    async def ask(case, into):
        messages = [{"role": "system", "content": "Help."}, {"role": "user", "content": case["question"]}]
        reply = await llm.chat.completions.create(model=os.environ["OPENAI_MODEL"], messages=messages, tools=tools)
        into.append(points(case, reply, schemas))

    for _ in range(int(runs)):
        await asyncio.gather(*map(ask, cases, marks), return_exceptions=True)
    flat = sum(marks, [])
    report = {"scored": len(flat), "failed": len(cases) * int(runs) - len(flat), "right_call": flat.count(2)}
    unsteady = [case["question"] for case, each in zip(cases, marks, strict=True) if 2 in each and min(each) < 2]
    print(json.dumps(report | {"right_tool": sum(map(bool, flat)), "unsteady": unsteady}, indent=2))


asyncio.run(main(*sys.argv[1:]))
