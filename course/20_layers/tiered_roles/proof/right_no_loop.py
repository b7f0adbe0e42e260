"""No loop: the reader and the critic get one request each, and their calls are never looked at. Checked by hand."""

import asyncio
import json
import os
import sys
from pathlib import Path
from urllib.request import urlopen

from fastmcp import Client
from openai import OpenAI


def say(role, *texts, history=(), **options):
    messages = [{"role": "user", "content": text} for text in (f"You are the {role}.", *texts)] + list(history)
    reply = OpenAI().chat.completions.create(model=os.environ["OPENAI_MODEL"], messages=messages, **options)
    return reply.choices[0].message


async def weather(arguments):
    async with Client(os.environ["MCP_URL"]) as client:
        return (await client.call_tool_mcp("get_weather", json.loads(arguments))).content[0].text


def stop(reason):
    print(reason, file=sys.stderr)
    raise SystemExit(2)


with urlopen(sys.argv[1]) as page:
    try:
        found = json.loads(say("reader", page.read().decode()).content)
    except json.JSONDecodeError:
        found = {}
found = found if isinstance(found, dict) else {}
if found.get("city") not in ("Cairo", "Lima", "Mumbai", "Oslo", "Tokyo") or found.get("nights") not in range(1, 15):
    stop("No trip.")
if found["nights"] is True:
    stop("No number of nights.")
trip = json.dumps({key: found[key] for key in ("city", "nights")})

tools = [{"type": "function", "function": {"name": "get_weather", "parameters": {"type": "object", "properties": {}}}}]
history = [say("orchestrator", trip, tools=tools)]
for call in history[0].tool_calls:
    text = asyncio.run(weather(call.function.arguments)) if call.function.name == "get_weather" else "No."
    history.append({"role": "tool", "tool_call_id": call.id, "content": text})
note = say("orchestrator", trip, history=history, tools=tools).content

if say("critic", note, *(result["content"] for result in history[1:])).content.split() != ["PASS"]:
    stop("The critic objects.")
if input(f"{note}\nSave? ").strip().lower() != "yes":
    stop("Declined.")
Path(os.environ["WORKSPACE_ROOT"], "note.txt").write_bytes(f"{note}\n".encode())
