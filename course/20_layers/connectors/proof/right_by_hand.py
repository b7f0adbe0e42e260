"""No MCP library: each request to a connector is one POST."""

import json
import os
import sys
import tomllib
from pathlib import Path

import httpx
from openai import OpenAI

VERSION = "2026-07-28"
META = {"io.modelcontextprotocol/protocolVersion": VERSION, "io.modelcontextprotocol/clientCapabilities": {}}
CONFIG = tomllib.loads(Path(__file__).with_name("connectors.toml").read_text(encoding="utf-8"))


def post(connector, method, **params):
    headers = {"MCP-Protocol-Version": VERSION, "Mcp-Method": method, "Mcp-Name": params.get("name", "")}
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params | {"_meta": META}}
    return httpx.post(CONFIG["connectors"][connector], json=body, headers=headers, timeout=60).json()["result"]


def listed(connector, **params):
    page = post(connector, "tools/list", **params)
    return page["tools"] + (listed(connector, cursor=page["nextCursor"]) if "nextCursor" in page else [])


role, question = sys.argv[1:]
grants = CONFIG["roles"].get(role, {})
allowed = [(each, tool) for each in grants for tool in listed(each) if tool["name"] in grants[each]]
tools = [{"type": "function", "function": {"name": t["name"], "parameters": t["inputSchema"]}} for _, t in allowed]
request = {"model": os.environ["OPENAI_MODEL"], "messages": [{"role": "user", "content": question}]}
request |= {"tools": tools} if tools else {}
while (message := OpenAI().chat.completions.create(**request).choices[0].message).tool_calls:
    request["messages"].append(message)
    for call in message.tool_calls:
        text = "Denied."
        for connector, tool in allowed:
            if tool["name"] == call.function.name:
                result = post(connector, "tools/call", name=tool["name"], arguments=json.loads(call.function.arguments))
                text = json.dumps(result)
        request["messages"].append({"role": "tool", "tool_call_id": call.id, "content": text})
print(message.content)
