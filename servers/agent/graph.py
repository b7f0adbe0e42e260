"""The routed agent as a LangGraph graph: route, respond, end. It costs two requests and at most one tool call."""

from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from agent.loop import conversation
from agent.model import Model
from agent.router import NO_TOOL, choose_route
from agent.tools import Toolbox
from agent.trace import Trace

MAX_WORDS = 99


class State(TypedDict, total=False):
    msg: str
    tool_result: str | None
    result: str


def build_graph(model: Model, toolbox: Toolbox, trace: Trace) -> CompiledStateGraph[Any]:
    async def route(state: State) -> State:
        chosen = await choose_route(model, toolbox, state["msg"])
        trace.add("route", **chosen.model_dump())
        return {"tool_result": None if chosen.tool == NO_TOOL else await toolbox.call(chosen.tool, chosen.params)}

    async def respond(state: State) -> State:
        found = "" if state["tool_result"] is None else f"\n\nThe tool's result: {state['tool_result']}"
        text = await model.answer(conversation(state["msg"] + found))
        words = text.split()
        return {"result": text if len(words) <= MAX_WORDS else " ".join(words[:MAX_WORDS]) + "…"}

    graph = StateGraph(State)
    graph.add_sequence([route, respond])
    graph.add_edge(START, "route")
    graph.add_edge("respond", END)
    return graph.compile()
