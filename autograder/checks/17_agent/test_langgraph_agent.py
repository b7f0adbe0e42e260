"""langgraph_agent: route, respond, end."""

import json
from dataclasses import replace

from hosts import EVERY_BLOCK, in_blocks
from mcplings.checking import check, coined, replies, show, tagged
from visible import test_langgraph_agent as visible
from visible.test_langgraph_agent import state_after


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


def expect_cut(run, state, said):
    # Dots that mark the cut are no word.
    kept, wanted = str(state["result"]).rstrip(".… \n").split(), said.split()[:99]
    run.expect(
        kept == wanted,
        received=f"an answer of {len(kept)} words, which ends {show(' '.join(kept[-3:]))}",
        expected="the model's first 99 words",
        next_step="a model may ignore a limit in the prompt: count with text.split(), and keep the first 99",
    )


test_mumbai = visible.test_mumbai
test_graph = visible.test_graph


@check(gate=True, weight=3)
def test_state(agent, rng):
    """The final state holds the question, the chosen tool's result and the answer."""
    scenario, first = agent.search_scenario(rng), coined(rng)
    scenario = replace(scenario, question=f" {scenario.question}\nIs {{0}} in Zürich? ")
    agent.backend.handlers[scenario.tool] = lambda _: in_blocks(first, "and so on " * 500 + scenario.planted)
    circumstance = "the result had two texts, one of them long"
    run, state = state_after(agent, scenario, circumstance, EVERY_BLOCK)
    run.expect_journey(scenario, state["result"])
    run.expect(state["msg"] == scenario.question, "the question in msg", "leave msg as it is", show(state["msg"]))
    found = state.get("tool_result")
    whole = isinstance(found, str) and first in found and scenario.planted in found and "TextContent" not in found
    run.expect(whole, "the result's text in tool_result", EVERY_BLOCK, f"tool_result: {show(found)}")


@check(weight=1.5)
def test_no_tool(agent, rng):
    """When the model chooses no tool, none is called and the model still answers."""
    answer = f"Very well, all {rng.randrange(1000)} of us."
    run, state = without_a_tool(agent, answer, 'the model chose the tool "none"')
    run.expect(state.get("tool_result", "") is None, "tool_result: null", "set it to None when no tool was called")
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
    found = show(state.get("tool_result"))
    run.expect(scenario.planted in found, "the error's text in tool_result", next_step, f"tool_result: {found}")


@check(weight=1.5, needs="test_no_tool", background=True)
def test_under_100_words(agent, rng):
    """An answer of 100 words or more is cut, and a shorter one is kept whole."""
    scenario = replace(agent.weather_scenario(rng), answer=replies.prose(rng, rng.randint(101, 300)))
    expect_cut(*state_after(agent, scenario, "after a call, the model answered in over 100 words"), scenario.answer)
    for count in (100, 99):
        said = [rng.choice(["word{}", "it's-{}", "{}°C,", "{}.5"]).format(number) for number in range(count)]
        text = "".join(word + [" ", "\n", "  ", "\t", "\n\n"][place % 5] for place, word in enumerate(said))
        run, state = without_a_tool(agent, text, f"the model answered in {count} words, with any white space between")
        expect_cut(run, state, text)
