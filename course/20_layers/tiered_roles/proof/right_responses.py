"""The Responses API, a table of roles, one connection, and a JSON Schema for the handover."""

import asyncio
import json
import os
import sys
from pathlib import Path

import jsonschema
import requests
from fastmcp import Client
from openai import AsyncOpenAI

GRANTS = {"reader": set(), "orchestrator": {"get_weather"}, "critic": set()}
FIELDS = {
    "city": {"enum": ["Cairo", "Lima", "Mumbai", "Oslo", "Tokyo"]},
    "nights": {"type": "integer", "minimum": 1, "maximum": 14},
}
evidence = []


async def act(llm, client, role, text):
    listed = [tool for tool in await client.list_tools() if tool.name in GRANTS[role]]
    tools = [{"type": "function", "name": tool.name, "parameters": tool.input_schema} for tool in listed]
    fixed = {"model": os.environ["OPENAI_MODEL"], "instructions": f"You are the {role}.", "tools": tools}
    reply = await llm.responses.create(input=text, **fixed)
    while calls := [item for item in reply.output if item.type == "function_call"]:
        outputs = []
        for call in calls:
            said = "Refused."
            if call.name in GRANTS[role]:
                said = (await client.call_tool_mcp(call.name, json.loads(call.arguments))).content[0].text
                evidence.append(said)
            outputs.append({"type": "function_call_output", "call_id": call.call_id, "output": said})
        reply = await llm.responses.create(input=outputs, previous_response_id=reply.id, **fixed)
    return reply.output_text


async def main():
    async with AsyncOpenAI() as llm, Client(os.environ["MCP_URL"]) as client:
        try:
            found = json.loads(await act(llm, client, "reader", requests.get(sys.argv[1], timeout=60).text))
        except ValueError:
            return "The reader's reply is not JSON."
        schema = {"type": "object", "properties": FIELDS, "required": list(FIELDS)}
        if not jsonschema.Draft202012Validator(schema).is_valid(found):
            return "The reader's reply does not fit."
        note = await act(llm, client, "orchestrator", "{city}, for {nights} nights".format(**found))
        if (await act(llm, client, "critic", json.dumps([note, evidence]))).strip() != "PASS":
            return "Not passed."
    print(note, file=sys.stderr)
    if sys.stdin.readline() != "yes\n":
        return "Not approved."
    Path(os.environ["WORKSPACE_ROOT"], "note.txt").write_text(note, encoding="utf-8")
    return 0


sys.exit(asyncio.run(main()))
