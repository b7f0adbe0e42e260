"""langgraph_agent: route, respond, end."""

import json
import re
from dataclasses import replace

from mcplings.checking import check, show
from mcplings.checking.agent import MUMBAI

EDGES = {("__start__", "route"), ("route", "respond"), ("respond", "__end__")}
RETURN = "a node returns a dict of the keys that it sets: tool_result from route, and result from respond"


def state_after(agent, errand, circumstance="", next_step=RETURN):
    with agent.model.behaving(errand):
        run = agent.ask(errand.question)
    if circumstance:
        run.given(circumstance)
    state = run.expect_object("msg", "result", next_step=next_step)
    run.expect(isinstance(state["result"], str), "text in result", "take .choices[0].message.content of the reply")
    return run, state


def without_a_tool(agent, answer, circumstance):
    question = "Good morning! How are you?"
    agent.model.play(
        lambda prompt: answer if prompt.tools else json.dumps({"tool": "none", "params": {}, "reason": ""})
    )
    with agent.model.behaving(lambda _: answer):
        run = agent.ask(question).given(circumstance)
    run.expect(not run.calls, "no tool call", 'when the tool is "none", call nothing', run.called)
    state = run.expect_object("msg", "result", next_step="respond has to work when there is no tool result, too")
    run.expect(run.prompts and run.prompts[-1].holds(question), "the question, in the last request", "always send it")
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


@check(gate=True, weight=3)
def test_state(agent, rng):
    """The final state holds the question, the chosen tool's result and the answer."""
    errand = agent.search_errand(rng)
    run, state = state_after(agent, errand)
    run.expect_journey(errand, state["result"])
    run.expect(state["msg"] == errand.question, "the question in msg", "leave msg as it is", show(state["msg"]))
    found = show(state.get("tool_result"))
    run.expect(errand.planted in found, "the tool's result in tool_result", RETURN, f"tool_result: {found}")


@check(weight=1.5)
def test_no_tool(agent, rng):
    """When the model chooses no tool, none is called and the model still answers."""
    answer = f"Very well, all {rng.randrange(1000)} of us."
    run, state = without_a_tool(agent, answer, 'the model chose the tool "none"')
    run.expect(not state.get("tool_result"), "tool_result: null", "set it to None when no tool was called")
    run.expect(state["result"] == answer, f"result: {show(answer)}", "ask the model, with or without a tool's result")


@check(weight=2)
def test_failing_tool(agent, wttr, rng):
    """When the tool fails, the model is told why, and still answers."""
    city = wttr.unknown_city(rng)
    errand = replace(agent.weather_errand(rng), arguments={"city": city}, planted=f"No weather for {city}")
    next_step = "pass raise_on_error=False to call_tool: the error's text is the tool's result"
    run, state = state_after(agent, errand, "the tool answered with an error", next_step)
    run.expect_journey(errand, state["result"])


@check(weight=1.5, needs="test_no_tool")
def test_under_100_words(agent, rng):
    """An answer of 100 words or more is cut, and a shorter one is kept whole."""
    for count in (100, 99):
        said = [f"word{rng.randrange(1000)}" for _ in range(count)]
        text = " ".join(said[:50]) + "\n" + " ".join(said[50:])
        run, state = without_a_tool(agent, text, f"the model answered in {count} words, on two lines")
        kept = re.findall(r"word\d+", str(state["result"]))
        run.expect(
            kept == said[:99],
            received=f"an answer with {len(kept)} of the model's words",
            expected="its first 99 words",
            next_step="a model may ignore a limit in the prompt: count with text.split(), and keep the first 99",
        )
