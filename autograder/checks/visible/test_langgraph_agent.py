"""langgraph_agent: the checks that students get."""

import re

from mcplings.checking import MUMBAI, check

EDGES = {("__start__", "route"), ("route", "respond"), ("respond", "__end__")}
RETURN = "a node returns a dict of the keys that it sets: tool_result from route, and result from respond"


def state_after(agent, scenario, circumstance="", next_step=RETURN):
    with agent.model.behaving(scenario):
        run = agent.ask(scenario.question)
    if circumstance:
        run.given(circumstance)
    state = run.expect_object("msg", "result", next_step=next_step)
    run.expect(isinstance(state["result"], str), "text in result", "take .choices[0].message.content of the reply")
    return run, state


@check(gate=True, visible=True)
def test_mumbai(agent):
    """The weather in Mumbai goes from the tool, through the model, into result."""
    run, state = state_after(agent, MUMBAI)
    run.expect_journey(MUMBAI, state["result"])


@check(visible=True)
def test_graph(agent):
    """The graph runs from the start to route, to respond, to the end."""
    run = agent.ask("--graph")
    run.expect_success()
    edges = set(re.findall(r"(\w+) -[-.]+> (\w+);", run.stdout))
    run.expect(
        edges == EDGES,
        received=f"the edges {', '.join(map(' → '.join, sorted(edges))) or '(none)'}",
        expected="__start__ → route → respond → __end__, and no other edge",
        next_step='call the nodes "route" and "respond", and join them with add_edge',
    )
