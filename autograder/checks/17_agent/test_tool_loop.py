"""tool_loop: a server's tools become the model's, in a loop with a step limit."""

import json

from mcplings.checking import TRACEBACK, Result, Scenario, ToolCall, call, check, show, tagged
from visible import test_tool_loop as visible

MAX_STEPS = 5


def results_of(run, step):
    """What the model was told, in the end, of each call that it made at this step."""
    return [run.prompts[-1].results.get(each.id, "") for each in run.prompts[step - 1].reply.calls]


def expect_answer(run, answer, next_step):
    run.expect_success(next_step)
    run.expect(answer in run.stdout, f"the model's answer: {show(answer)}", next_step)


test_mumbai = visible.test_mumbai


@check(gate=True, weight=2)
def test_any_tools(agent, rng):
    """Whatever tools the server has are offered, with their descriptions and schemas."""
    name, locker, code = f"open_locker_{rng.randrange(1000)}", rng.randrange(1000), f"code{rng.randrange(10**6)}"
    quietly = {"type": "boolean", "default": False}
    agent.backend.add_tool(name, lambda _: f"It holds {code}.", "Look in a locker.", number="integer", quietly=quietly)
    scenario = Scenario(
        "What did I leave at the pool?", name, {"number": locker}, code, f"{rng.randrange(999)} towels."
    )
    with agent.model.behaving(scenario):
        run = agent.ask(scenario.question).given(f"the server also had the tool {name}")
    run.expect_asked(scenario.question)
    offered = run.prompts[0].tools
    names = f"the model was offered {', '.join(offered)}"
    run.expect(set(offered) == set(agent.backend.tools), "each of the server's tools", "use list_tools()", names)
    run.expect(
        "Look in a locker." in offered[name].description,
        received=f"the description {show(offered[name].description)}",
        expected="the server's description, since the model chooses by it",
        next_step=tagged("no_descriptions", 'pass tool.description as "description"'),
    )
    run.expect(
        {"number", "quietly"} <= set(offered[name].parameters.get("properties", ())),
        received=f"the parameters {show(offered[name].parameters)}",
        expected="the server's schema, since the model writes its arguments from it",
        next_step='pass tool.input_schema as "parameters"',
    )
    run.expect_journey(scenario)


@check(gate=True, weight=2)
def test_many_calls(agent, wttr, rng):
    """Every call gets its own result: several in one reply, and reply after reply."""
    places = [wttr.plant(rng) for _ in range(MAX_STEPS)]
    calls = [call("get_weather", city=place.name) for place in places]
    answer = f"{rng.choice(places).name} is the warmest."
    agent.model.play(calls[:2], *calls[2:], answer)
    run = agent.ask("Which stop on my trip is the warmest?")
    run.given(f"the model made two calls at once, then one at each step, and answered at step {MAX_STEPS}")
    expect_answer(run, answer, f"go on until a reply has no tool_calls, for up to {MAX_STEPS} requests")
    run.expect(len(run.calls) == len(calls), f"{len(calls)} calls, each made once", "run each call once", run.called)
    told = [result for step in range(1, MAX_STEPS) for result in results_of(run, step)]
    run.expect(
        all(place.country in result for place, result in zip(places, told, strict=False)),
        received=f"the last request had these results for the calls, in order: {show(told)}",
        expected="every result so far, each under the id of its own call",
        next_step="keep one list of messages for the whole run, and give each result its call's id",
    )


def test_any_blocks(agent, rng):
    """A result with several blocks, a picture or no block at all reaches the model."""
    captions, answer = [f"caption{number}" for number in rng.sample(range(1000, 10000), 2)], "It is a fine day."
    blocks = [{"type": "image", "data": "AAAA", "mimeType": "image/png"}]
    blocks += [{"type": "text", "text": caption} for caption in captions]
    agent.backend.add_tool("take_photo", lambda _: Result(content=blocks))
    agent.backend.add_tool("switch_off", lambda _: Result(content=[]))
    agent.model.play([call("take_photo"), call("switch_off")], answer)
    run = agent.ask("How does the garden look?")
    run.given("take_photo returned a picture and two texts, and switch_off returned no block")
    next_step = tagged(
        "only_the_first_block", 'go through all of result.content, and join the text of each block whose type is "text"'
    )
    expect_answer(run, answer, next_step)
    told = results_of(run, 1)[0]
    holds = all(caption in told for caption in captions)
    run.expect(
        holds,
        tagged("only_the_first_text", f"both texts: {show(captions)}"),
        next_step,
        f"the model was told {show(told)}",
    )


@check(weight=1.5)
def test_failing_tool(agent, wttr, rng):
    """A tool that fails, or does not exist, is reported to the model."""
    city, answer = wttr.unknown_city(rng), f"Sorry, {rng.randrange(999)} times over."
    agent.model.play([call("get_weather", city=city), call("book_flight", to=city)], answer)
    run = agent.ask("Shall I fly there?").given("the model asked about an unknown city, and called an unknown tool")
    next_step = tagged(
        "crashes_when_a_tool_fails", "pass raise_on_error=False to call_tool, and send the error's text as the result"
    )
    expect_answer(run, answer, next_step)
    failed, unknown = results_of(run, 1)
    holds = f"No weather for {city}" in failed and unknown.strip()
    run.expect(holds, "what went wrong with each call", next_step, f"the model was told {show([failed, unknown])}")


@check(weight=1.5)
def test_broken_arguments(agent, rng):
    """Arguments that are not a JSON object are reported to the model, which can try again."""
    scenario = agent.weather_scenario(rng)
    broken = [json.dumps(scenario.arguments)[:-4], json.dumps([scenario.arguments["city"]])]
    agent.model.play([ToolCall(scenario.tool, text) for text in broken], call(scenario.tool, **scenario.arguments))
    with agent.model.behaving(scenario):
        run = agent.ask(scenario.question).given(f"the model's first arguments were {broken[0]} and {broken[1]}")
    next_step = "if json.loads fails or gives no dict, skip the server, and make the result a sentence that says so"
    run.expect_success(next_step)
    run.expect(len(run.calls) <= 1, "only the model's good call", next_step, run.called)
    run.expect(all(map(str.strip, results_of(run, 1))), "a result for each", next_step, "the model was told nothing")
    run.expect_journey(scenario)


@check(weight=2)
def test_step_limit(agent):
    """A model that never stops calling tools is given up on after five requests."""
    # It does stop in the end, so that a loop with no limit gets its verdict without a wait.
    agent.model.play(*[call("web_search", query=f"page {number}") for number in range(4 * MAX_STEPS)], "I give up.")
    run = agent.ask("Find the last page of the web.").given("the model kept calling web_search")
    run.expect(
        len(run.prompts) == MAX_STEPS,
        received=f"{len(run.prompts)} requests to the model",
        expected=f"{MAX_STEPS} requests",
        next_step=tagged("no_limit", "loop with `for step in range(MAX_STEPS)`, in place of `while True`"),
    )
    stderr = run.finished.stderr.strip()
    run.expect(
        run.finished.status != 0 and stderr and not TRACEBACK.search(stderr),
        received=f"exit status {run.finished.status}, and on stderr: {stderr or '(nothing)'}",
        expected="a message on stderr with no traceback, and an exit status other than 0",
        next_step=tagged(
            "gives_up_as_if_it_had_answered",
            'after the loop, call sys.exit("…") with a sentence that says what happened',
        ),
    )
