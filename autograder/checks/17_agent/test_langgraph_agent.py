"""langgraph_agent: route, respond, end."""

import json
from dataclasses import replace

from hosts import EVERY_BLOCK, UNTIDY, in_blocks, protocol_error
from mcplings.checking import Result, check, coined, replies, show, tagged, texts
from visible import test_langgraph_agent as visible
from visible.test_langgraph_agent import state_after

FILLER = texts.lengthy("It") + " "


def without_a_tool(agent, answer, circumstance):
    question = "Good morning! How are you?"
    choice = {"tool": "none", "params": {"city": "Oslo"}, "reason": "No need for get_weather."}
    agent.model.play(lambda prompt: answer if prompt.tools else json.dumps(choice))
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


def spaced_words(rng, count):
    forms = ["word{}", "https://example.com/a/long/address?page={}", "it's-{}", "{}°C,", "{}.5", "**{}**", "<b>{}</b>"]
    said = [rng.choice(forms).format(number) for number in range(count)]
    return "".join(word + [" ", "\n", "  ", "\t", "\n\n"][place % 5] for place, word in enumerate(said)).strip()


def expect_result(run, state, wanted, next_step):
    found = state.get("tool_result")
    whole = isinstance(found, str) and all(found.count(text) >= wanted.count(text) for text in wanted)
    whole = whole and "TextContent" not in found
    run.expect(whole, f"tool_result with the text of {show(wanted)}", next_step, f"tool_result: {show(found)}")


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


@check(weight=3)
def test_state(agent, rng):
    """The final state holds the question, the chosen tool's result and the answer."""
    scenario, first = agent.search_scenario(rng), coined(rng)
    scenario = replace(scenario, question=f" {scenario.question} {'Tell me more. ' * 1000}\nIs {{0}} in Zürich? ")
    scenario = replace(scenario, arguments=scenario.arguments | UNTIDY)
    long = FILLER + scenario.planted
    parts = [first, first, long]
    blocks = [{"type": "text", "text": text} for text in parts]
    agent.backend.handlers[scenario.tool] = lambda _: Result(content=blocks, structuredContent={"hits": 3})
    circumstance = "the result had structured content, one text twice and a long one"
    run, state = state_after(agent, scenario, circumstance, EVERY_BLOCK)
    run.expect_journey(scenario, state["result"])
    expect_result(run, state, parts, EVERY_BLOCK)
    is_whole = run.prompts[-1].holds(first) and run.prompts[-1].holds(long)
    run.expect(
        is_whole, "all of the result in the last request", "send tool_result uncut", "a request with a part of it"
    )
    run.expect(state["msg"] == scenario.question, "the question in msg", "leave msg as it is", show(state["msg"]))


@check(weight=1.5)
def test_no_tool(agent, rng):
    """When the model chooses no tool, none is called, and its answer is kept as it is."""
    answer = f"  {spaced_words(rng, 99)} \n"
    run, state = without_a_tool(agent, answer, 'the model chose the tool "none", and answered in 99 words')
    run.expect(state.get("tool_result", "") is None, "tool_result: null", "set it to None when no tool was called")
    run.expect(
        state["result"] == answer,
        received=f"result: {show(state['result'])}",
        expected=f"the model's whole answer, with its line breaks and spaces: {show(answer)}",
        next_step=tagged("joins_every_answer", "split, join or tidy only an answer of 100 words or more"),
    )


@check(weight=2, background=True)
def test_failing_tool(agent, rng):
    """When the tool fails, the model is told why, and still answers."""
    scenario, first = replace(agent.weather_scenario(rng), planted=f"No {coined(rng)} today."), coined(rng)
    agent.backend.handlers[scenario.tool] = lambda _: in_blocks(first, FILLER + scenario.planted, is_error=True)
    next_step = tagged(
        "crashes_when_the_tool_fails",
        "pass raise_on_error=False to call_tool: the text of all the error's blocks is the tool's result",
    )
    run, state = state_after(agent, scenario, "the tool answered with an error of two texts", next_step)
    expect_result(run, state, [first, scenario.planted], next_step)
    run.expect_journey(scenario, state["result"])

    scenario = replace(agent.search_scenario(rng), planted=f"Ask for {coined(rng)}.")
    next_step = tagged(
        "crashes_on_a_protocol_error",
        "call_tool raises MCPError even with raise_on_error=False: catch it, and set tool_result to str(error)",
    )
    with protocol_error(agent.backend, scenario.tool, FILLER + scenario.planted, code=-32000):
        run, state = state_after(agent, scenario, "the server answered the call with a protocol error", next_step)
    expect_result(run, state, [scenario.planted], next_step)
    run.expect_journey(scenario, state["result"])


@check(weight=1.5, needs="test_no_tool", background=True)
def test_under_100_words(agent, rng):
    """An answer of 100 words or more is cut."""
    scenario = replace(agent.weather_scenario(rng), answer=replies.prose(rng, rng.randint(101, 300)))
    called = []
    agent.backend.handlers[scenario.tool] = lambda arguments: called.append(arguments) or ""

    def behaviour(prompt):
        return scenario.answer if called else scenario(prompt)

    with agent.model.behaving(behaviour):
        run = agent.ask(scenario.question).given("the tool's text was empty, and the model answered in over 100 words")
    state = run.expect_object("msg", "result", next_step="both nodes have to work when the tool's text is empty, too")
    expect_cut(run, state, scenario.answer)
    expect_result(run, state, [""], "an empty text is a result too: None means that no tool was called")
    text = spaced_words(rng, 100)
    expect_cut(*without_a_tool(agent, text, "the model answered in 100 words, with any white space between"), text)
