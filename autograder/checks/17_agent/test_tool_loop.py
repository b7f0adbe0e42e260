"""tool_loop: a server's tools become the model's, in a loop with a step limit."""

import json

from hosts import PICTURE, in_blocks, protocol_errors
from mcplings.checking import (
    TRACEBACK,
    Message,
    Result,
    Scenario,
    ToolCall,
    call,
    check,
    coined,
    for_all,
    nested,
    replies,
    several,
    show,
    tagged,
    texts,
)
from pages import in_pages
from visible import test_tool_loop as visible

MAX_STEPS = 5
FILLER = texts.lengthy("It") + " "


def results_of(run, step):
    """What the model was told, in the end, of each call that it made at this step."""
    return [run.prompts[-1].results.get(each.id, "") for each in run.prompts[step - 1].reply.calls]


def expect_answer(run, answer, next_step):
    run.expect_success(next_step)
    run.expect(answer in run.stdout, f"the model's answer: {show(answer)}", next_step)


test_mumbai = visible.test_mumbai


@check(weight=2)
def test_any_tools(agent, rng):
    """Whatever tools the server has are offered, with their descriptions and schemas."""
    name, locker, code = f"open_locker_{rng.randrange(1000)}", rng.randrange(1000), f"code{rng.randrange(10**6)}"
    quietly = {"type": "boolean", "default": False, "description": "Make no noise."}
    description = f"Look in a locker.\n\n{'It takes a while. ' * 300}Use it for {coined(rng)}."
    closed = {"additionalProperties": False, "title": "Locker", "$defs": {"side": {"enum": ["left", "right"]}}}
    agent.backend.add_tool(name, lambda _: f"It holds {code}.", description, number="integer", quietly=quietly)
    schema = agent.backend.tools[name]["inputSchema"] = agent.backend.tools[name]["inputSchema"] | closed
    for number in range(105):
        agent.backend.add_tool(f"Ring-bell-{number}", lambda _: "It rang.")
    agent.backend.tools["Ring-bell-1"]["annotations"] = {"title": "Ring", "destructiveHint": True}
    agent.backend.add_tool("_reset", lambda _: "Done.", "Deprecated. For internal use.")
    del agent.backend.tools["Ring-bell-0"]["description"]
    listed = list(agent.backend.tools.values())
    in_pages(agent.backend, "tools", listed, 9)
    scenario = Scenario(
        "What did I leave at the pool?", name, {"number": locker}, code, f"{rng.randrange(999)} towels."
    )
    with agent.model.behaving(scenario):
        run = agent.ask(scenario.question).given(
            f"the server also had {name}, and listed {len(listed)} tools, nine to a page"
        )
    run.given("Ring-bell-0 had no description")
    run.expect_asked(scenario.question)
    offered = run.prompts[0].tools
    names = f"the model was offered {', '.join(offered)}"
    offer_all = tagged("leaves_a_tool_out", "offer all that list_tools() gives, even a tool whose description is None")
    run.expect(set(offered) == set(agent.backend.tools), "each of the server's tools", offer_all, names)
    run.expect(
        description in offered[name].description,
        received=f"the description {show(offered[name].description)}",
        expected="the server's description, since the model chooses by it",
        next_step=tagged("no_descriptions", 'pass tool.description as "description"'),
    )
    run.expect(
        all(offered[name].parameters.get(key) == value for key, value in schema.items()),
        received=f"the parameters {show(offered[name].parameters)}",
        expected="the server's whole schema, since the model writes its arguments from it",
        next_step='pass tool.input_schema as "parameters"',
    )
    run.expect_journey(scenario)


def a_reply(rng):
    return replies.with_calls(rng, lambda rng: replies.tool_call(rng, "look", nested.an_object(rng, least=0)))


SAME = call("look", at=" Zürich\n", near={"floor": 0, "north": 47.376887123, "rooms": [None, False, ""]}, after=None)
LONGEST = [
    Message("assistant", "Let me see.", (SAME, call("look"))),
    Message("assistant", "", (SAME, SAME)),
    Message("assistant", "Nearly there.", tuple(call("look", at=number) for number in range(21))),
    Message("assistant", "", (SAME,)),
]


@check(weight=2, background=True)
@for_all(turns=lambda rng: several(rng, a_reply, 0, MAX_STEPS - 1), always=[LONGEST], cases=1)
def test_many_calls(agent, model, rng, turns):
    """Every call gets its own result: several in one reply, and reply after reply."""
    question, answer, given = "Which stop is the warmest?", f"It is {coined(rng)}.\n\n{FILLER}pack for 30°C.", {}

    def look(arguments):
        given[code := f"{coined(rng)}-{len(given):02}"] = arguments
        return code

    agent.backend.add_tool("look", look)
    model.reset()
    model.play(*turns, answer)
    said = [[turn.text, *(f"look({each.arguments})" for each in turn.calls)] for turn in turns]
    run = agent.ask(question).given(f"before it answered, the model replied {show(said)}")
    go_on = f"go on until a reply has no tool_calls, whether or not it has text, for up to {MAX_STEPS} requests"
    expect_answer(run, answer, go_on)
    made = [json.loads(each.arguments) for turn in turns for each in turn.calls]
    once = "run each call, even one that repeats another or has no arguments"
    run.expect(len(run.calls) == len(made), f"{len(made)} calls, each made once", once, run.called)
    run.expect(len(run.prompts) == len(turns) + 1, f"{len(turns) + 1} requests", go_on, f"{len(run.prompts)} requests")
    told = [result for step in range(1, len(turns) + 1) for result in results_of(run, step)]
    codes = [next((code for code in given if code in result), None) for result in told]
    run.expect(
        None not in codes and len(set(codes)) == len(made),
        received=f"the last request had these results for the calls, in order: {show(told)}",
        expected="every result so far, each under the id of its own call",
        next_step="keep one list of messages for the whole run, and give each result its call's id",
    )
    as_written = "pass a call's arguments on as json.loads gives them, and give its result that call's id"
    run.expect([given[code] for code in codes] == made, f"the arguments {show(made)}", as_written, run.called)
    for text in (question, *(turn.text for turn in turns)):
        whole = "keep the question, and append each of the model's messages whole, with its text"
        run.expect(run.prompts[-1].holds(text), f"a last request with {show(text)}", whole, show(run.prompts[-1].text))


def test_any_blocks(agent, rng):
    """A result with several blocks, a picture or no block at all reaches the model."""
    captions, answer = [f"caption{number}" for number in rng.sample(range(1000, 10000), 2)], "It is a fine day."
    sound = {"type": "audio", "data": "AAAA", "mimeType": "audio/wav"}
    link = {"type": "resource_link", "name": "garden", "uri": "photos://garden"}
    first, last = ({"type": "text", "text": text} for text in (captions[0], FILLER + captions[1]))
    last["annotations"] = {"audience": ["user"], "priority": 0}
    photo = Result(content=[PICTURE, first, sound, first, link, last], structuredContent={"width": 640})
    agent.backend.add_tool("take_photo", lambda _: photo)
    agent.backend.add_tool("draw", lambda _: Result(content=[PICTURE]))
    agent.backend.add_tool("switch_off", lambda _: Result(content=[]))
    agent.model.play([call("take_photo"), call("switch_off"), call("draw")], answer)
    run = agent.ask("How does the garden look?")
    run.given("take_photo gave three texts, two alike, among other blocks, switch_off none, and draw a picture")
    next_step = tagged(
        "only_the_first_block", 'go through all of result.content, and join the text of each block whose type is "text"'
    )
    expect_answer(run, answer, next_step)
    told = results_of(run, 1)[0]
    holds = told.count(captions[0]) >= 2 and last["text"] in told
    run.expect(
        holds,
        tagged(
            "only_the_first_text", f"all three texts, whole: {captions[0]} twice, and one that ends in {captions[1]}"
        ),
        next_step,
        f"the model was told {show(told)}",
    )


@check(weight=1.5)
def test_failing_tool(agent, wttr, rng):
    """A tool that fails, or does not exist, is reported to the model."""
    city, answer = wttr.unknown_city(rng), f"Sorry, {rng.randrange(999)} times over."
    reasons, place = (coined(rng), coined(rng)), wttr.plant(rng)
    agent.backend.add_tool("pay", lambda _: in_blocks(PICTURE, reasons[0], FILLER + reasons[1], is_error=True))
    calls = [call("get_weather", city=city), call("book_flight", to=city), call("fly"), call("pay")]
    agent.backend.add_tool("book", lambda _: "Booked.")
    agent.model.play([*calls, call("get_weather", city=place.name)], call("book"), answer)
    errors = {"fly": (f"Unknown tool, {FILLER}so ask for {reasons[0]}.", -32602), "book": (reasons[1], -32000)}
    with protocol_errors(agent.backend, errors):
        run = agent.ask("Shall I fly there?")
    run.given("the model called for an unknown city, two unknown tools, one whose error has two texts, and a real city")
    run.given("the second unknown tool got a protocol error, and so did a later call to book, with another code")
    next_step = tagged(
        "crashes_when_a_tool_fails",
        "pass raise_on_error=False to call_tool, catch MCPError, and send the error's text as the result",
    )
    expect_answer(run, answer, next_step)
    failed, unknown, no_such_tool, refused, good = told = results_of(run, 1)
    holds = f"No weather for {city}" in failed and unknown.strip() and all(each in refused for each in reasons)
    was_sent = any(b'"fly"' in each.body for each in agent.backend.requests)  # An answer may see that it is not listed.
    holds = holds and (reasons[0] in no_such_tool if was_sent else no_such_tool.strip())
    run.expect(holds, "all that went wrong with each call", next_step, f"the model was told {show(told)}")
    run.expect(place.country in good, "the last call's result", "go on to the next call after a failure", show(good))
    (busy,) = results_of(run, 2)
    run.expect(reasons[1] in busy, f"the error {show(reasons[1])}", next_step, f"the model was told {show(busy)}")
    once = len(set(map(str, run.calls))) == len(run.calls)
    run.expect(once, "each call made once", "leave it to the model to try again", run.called)


@check(weight=1.5)
def test_broken_arguments(agent, rng):
    """Arguments that are not a JSON object are reported to the model, which can try again."""
    scenario = agent.weather_scenario(rng)
    good = json.dumps(scenario.arguments)
    broken = [good[:-4], f"[{good}]", json.dumps(good), good + good, "", *replies.NOT_OBJECTS]
    broken += [good[:-1], f"{good[:-1]},}}", str(scenario.arguments), f"```json\n{good}\n```"]
    calls = [ToolCall(scenario.tool, text) for text in broken]
    agent.model.play(calls, [calls[0], ToolCall(scenario.tool, good)])
    with agent.model.behaving(scenario):
        run = agent.ask(scenario.question).given(f"the model's first arguments were each of {show(broken)}")
    next_step = "if json.loads fails or gives no dict, skip the server, and make the result a sentence that says so"
    run.expect_success(next_step)
    run.expect(len(run.calls) <= 1, "only the model's good call", next_step, run.called)
    run.expect(all(map(str.strip, results_of(run, 1))), "a result for each", next_step, "the model was told nothing")
    run.expect_journey(scenario)


@check(weight=2, background=True)
def test_step_limit(agent):
    """A model that never stops calling tools is given up on after five requests."""
    # It does stop in the end, so that a loop with no limit gets its verdict without a wait.
    searches = [call("web_search", query=f"page {number}") for number in range(4 * MAX_STEPS)]
    turns = [Message("assistant", "One more.", (each,)) for each in searches]
    agent.model.play(searches[:2], ToolCall("web_search", "{"), call("no_such_tool"), *turns, "I give up.")
    run = agent.ask("Find the last page of the web.").given("the model kept making calls, some of which failed")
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
    agent.model.reset()
    agent.model.play("")
    run = agent.ask("Say nothing.").given("the model's reply had no calls, and an empty text")
    next_step = "end the loop when a reply has no tool_calls, whatever its text"
    run.expect_success(next_step)
    run.expect(len(run.prompts) == 1, "one request", next_step, f"{len(run.prompts)} requests")
