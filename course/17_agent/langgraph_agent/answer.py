import asyncio
import json
import os
import sys
from typing import TypedDict

from fastmcp import Client
from langgraph.graph import END, START, StateGraph
from mcp import MCPError
from openai import AsyncOpenAI

MODEL = os.environ["OPENAI_MODEL"]
MCP_URL = os.environ["MCP_URL"]
PROMPT = "Answer the question in under 100 words. Use the tool's result, if there is one."

llm = AsyncOpenAI()


class State(TypedDict):
    msg: str
    tool_result: str | None
    result: str


async def choose(question: str) -> dict:
    """The model's route: a dict with tool, params and reason."""
    rules = "Choose get_weather(city), web_search(query) or none. Reply in JSON, with tool, params and reason."
    messages = [{"role": "system", "content": rules}, {"role": "user", "content": question}]
    reply = await llm.chat.completions.create(model=MODEL, messages=messages, response_format={"type": "json_object"})
    return json.loads(reply.choices[0].message.content)


async def route(state: State) -> dict:
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    choice = await choose(state["msg"])
    if choice["tool"] == "none":
        return {"tool_result": None}
    async with Client(MCP_URL) as client:
        try:
            result = await client.call_tool(choice["tool"], choice["params"], raise_on_error=False)
        except MCPError as error:
            return {"tool_result": str(error)}
    return {"tool_result": "\n".join(block.text for block in result.content if block.type == "text")}
    ### END SOLUTION


async def respond(state: State) -> dict:
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    messages = [
        {"role": "system", "content": PROMPT},
        {"role": "user", "content": f"Question: {state['msg']}\nTool result: {state['tool_result']}"},
    ]
    reply = await llm.chat.completions.create(model=MODEL, messages=messages)
    text = reply.choices[0].message.content
    words = text.split()
    return {"result": text if len(words) < 100 else " ".join(words[:99])}
    ### END SOLUTION


graph = StateGraph(State)
graph.add_node("route", route)
graph.add_edge(START, "route")
### BEGIN SOLUTION
#> # Add the other node, and the other two edges.
graph.add_node("respond", respond)
graph.add_edge("route", "respond")
graph.add_edge("respond", END)
### END SOLUTION
agent = graph.compile()

if __name__ == "__main__":
    if sys.argv[1] == "--graph":
        print(agent.get_graph().draw_mermaid())
    else:
        print(json.dumps(asyncio.run(agent.ainvoke({"msg": sys.argv[1]}))))
