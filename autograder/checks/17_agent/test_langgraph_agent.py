"""langgraph_agent: route, respond, end."""

import json
import re
from dataclasses import replace

from mcplings.checking import check, show, tagged
from visible import test_langgraph_agent as visible
from visible.test_langgraph_agent import RETURN, state_after


def without_a_tool(agent, answer, circumstance):
    question = "Good morning! How are you?"
    agent.model.play(
        lambda prompt: answer if prompt.tools else json.dumps({"tool": "none", "params": {}, "reason": ""})
    )
    with agent.model.behaving(lambda _: answer):
        run = agent.ask(question).given(circumstance)
    run.expect(
        not run.calls,
        "no tool call",
        tagged("calls_a_tool_named_none", 'when the tool is "none", call nothing'),
        run.called,
    )
    state = run.expect_object("msg", "result", next_step="respond has to work when there is no tool result, too")
    run.expect(run.prompts and run.prompts[-1].holds(question), "the question, in the last request", "always send it")
    return run, state


test_mumbai = visible.test_mumbai
test_graph = visible.test_graph


@check(gate=True, weight=3)
def test_state(agent, rng):
    """The final state holds the question, the chosen tool's result and the answer."""
    scenario = agent.search_scenario(rng)
    run, state = state_after(agent, scenario)
    run.expect_journey(scenario, state["result"])
    run.expect(state["msg"] == scenario.question, "the question in msg", "leave msg as it is", show(state["msg"]))
    found = show(state.get("tool_result"))
    run.expect(scenario.planted in found, "the tool's result in tool_result", RETURN, f"tool_result: {found}")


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
    scenario = replace(agent.weather_scenario(rng), arguments={"city": city}, planted=f"No weather for {city}")
    next_step = tagged(
        "crashes_when_the_tool_fails", "pass raise_on_error=False to call_tool: the error's text is the tool's result"
    )
    run, state = state_after(agent, scenario, "the tool answered with an error", next_step)
    run.expect_journey(scenario, state["result"])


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
