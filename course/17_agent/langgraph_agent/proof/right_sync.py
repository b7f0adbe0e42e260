"""Plain functions, a Pydantic state, and the Responses API."""

import asyncio
import json
import os
import re
import sys
from typing import Any

from fastmcp import Client
from langgraph.graph import StateGraph
from mcp import MCPError
from openai import OpenAI
from pydantic import BaseModel


class State(BaseModel):
    msg: str
    tool_result: Any = None
    result: str = ""


def say(text):
    return OpenAI().responses.create(model=os.environ["OPENAI_MODEL"], input=text).output_text


async def use(tool, params):
    async with Client(os.environ["MCP_URL"], mode="legacy") as client:
        try:
            return " ".join(block.text for block in (await client.call_tool_mcp(tool, params)).content)
        except MCPError as error:
            return f"{tool} failed: {error}"


def route(state):
    choice = json.loads(say(f"get_weather(city), web_search(query) or none? JSON: tool, params.\n{state.msg}"))
    return {"tool_result": None if choice["tool"] == "none" else asyncio.run(use(choice["tool"], choice["params"]))}


def respond(state):
    text = say(f"Answer briefly: {state.model_dump_json()}")
    words = list(re.finditer(r"\S+", text))
    return {"result": text if len(words) < 100 else text[: words[98].end()] + " ..."}


agent = StateGraph(State).add_sequence([route, respond]).set_entry_point("route").compile()
if sys.argv[1] == "--graph":
    print(agent.get_graph().draw_mermaid(with_styles=False))
else:
    print(json.dumps(agent.invoke(State(msg=sys.argv[1])), indent=2))
