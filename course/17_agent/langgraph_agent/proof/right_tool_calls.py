"""One connection for the run, the model's own tool calls as the route, and nodes that return the whole state."""

import asyncio
import json
import os
import sys
from typing import TypedDict

from fastmcp import Client
from langgraph.graph import END, START, StateGraph
from openai import AsyncOpenAI

llm = AsyncOpenAI()
client = Client(os.environ["MCP_URL"])


class State(TypedDict):
    msg: str
    tool_result: str | None
    result: str


async def say(*texts, **options):
    messages = [{"role": "user", "content": text} for text in texts if text]
    reply = await llm.chat.completions.create(model=os.environ["OPENAI_MODEL"], messages=messages, **options)
    return reply.choices[0].message


async def pick(state):
    listed = await client.list_tools()
    tools = [{"type": "function", "function": {"name": tool.name, "parameters": tool.input_schema}} for tool in listed]
    for call in (await say(state["msg"], tools=tools)).tool_calls or []:
        try:
            result = await client.call_tool_mcp(call.function.name, json.loads(call.function.arguments))
            state["tool_result"] = "".join(block.text for block in result.content)
        except Exception as error:
            state["tool_result"] = str(error)
    return state


async def write(state):
    text = (await say(state["tool_result"] or "", state["msg"])).content
    return state | {"result": " ".join(text.split()[:99]) if text.split()[99:] else text}


async def main():
    graph = StateGraph(State)
    graph.add_node("respond", write)
    graph.add_node("route", pick)
    graph.add_edge(START, "route")
    graph.add_conditional_edges("route", lambda _: "respond", ["respond"])
    graph.add_edge("respond", END)
    if sys.argv[1] == "--graph":
        return graph.compile().get_graph().draw_mermaid()
    async with client:
        return json.dumps(await graph.compile().ainvoke({"msg": sys.argv[1], "tool_result": None, "result": ""}))


print(asyncio.run(main()))
