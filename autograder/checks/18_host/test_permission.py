"""permission: a person sees a call's arguments, and only their yes lets it through."""

import json

from hosts import ANSWER, EVERY_BLOCK, OPTIONAL, UNTIDY, expect_told, in_blocks, protocol_errors, with_data
from mcplings.checking import Result, call, check, coined, for_all, patience, several, show, tagged, texts
from visible import test_permission as visible
from visible.test_permission import QUESTION, ask, email, expect_only

CONTROLS = "\x1b\x07\x08\r\n\x7f\x9b\x00\x0b\x0c\x0e\x1f\x85\x9d"

_mail = visible._mail
test_yes_and_no = visible.test_yes_and_no


@check(weight=3)
def test_sees_everything_first(agent, rng):
    """Before they reply, the person sees the tool and all its arguments, with control characters escaped."""
    to, start, middle, end, hidden, password = (f"{coined(rng).title()}{number}" for number in range(6))
    filler = " and so on" * 1100
    controls = "".join(f"<{each}>" for each in CONTROLS)
    body = f"{start}{filler} {middle}{filler} {controls} \x1b]{hidden}\x07 {end}"
    inner, number = coined(rng), rng.randrange(10**5, 10**6) + 0.015625
    more = {
        "copies": [{controls: f"{controls} {inner}"}],
        "size": number,
        "is_draft": False,
        "reply_to": "",
        "_delay": 0,
    }
    more |= {"expires": None, "labels": [], "password": password, "ids": [*range(300), last := coined(rng)]}
    agent.backend.tools["send_email"]["inputSchema"]["properties"]["size"] = {"type": "number", "default": number}
    agent.model.play(call("send_email", to=to, body=body, **more), ANSWER)
    wanted = ["send_email", "body", to, start, middle, end, hidden, password, inner, str(number), last, *more]

    def until_it_waits(process):
        process.wait_until(lambda: agent.model.prompts, poll=0.01)
        process.wait_until(lambda: all(word in "".join(process.lines) for word in wanted), 3 * patience())
        process.stop()

    run = agent.ask(QUESTION, meanwhile=until_it_waits)
    run.given("the model wrote a long email with control characters in it, and the person had not yet replied")
    screen = run.stdout + run.finished.stderr
    missing = [word for word in wanted if word not in screen]
    run.expect(
        not missing,
        received=f"a question that lacks {', '.join(map(show, missing))}: {show(screen)}",
        expected="the tool's name, and every argument's name and whole value",
        next_step=tagged(
            "shows_a_preview", "put tool.name and json.dumps(arguments) in the question, and leave nothing out"
        ),
    )
    run.expect(
        "false" in screen.lower(),
        received=f"a question that names is_draft, but not its value: {show(screen)}",
        expected="every value, even false",
        next_step="put json.dumps(arguments) in the question, and leave nothing out",
    )
    raw = [each for each in CONTROLS if f"<{each}>" in screen]
    run.expect(
        not raw,
        received=tagged(
            "shows_values_as_they_are", f"{', '.join(map(ascii, raw))} as it is, which a terminal would act on"
        ),
        expected="an escape such as \\u001b",
        next_step="show the values with json.dumps, and leave its ensure_ascii on",
    )


@check(weight=2)
def test_anything_else_is_no(agent, rng):
    """Any other reply, an empty one and none at all each mean no."""
    replies = rng.sample(["", "no way", "abort", "yikes", "ya", "ay", "y n", "yes", "always", "ok"], 10)
    run = ask(agent, replies, [email(coined(rng)) for _ in range(11)]).given("then nobody was there")
    expect_only(run, [], "no call", 'compare the whole reply with "y" and "a", and let every other case refuse')
    expect_told(run, [None] * 11, "return a sentence that says that the call was not approved")


def an_event(rng):
    """A call, and what the person replies if they are asked."""
    return rng.choice(["send_email", "send", "send_email_to_all"]), rng.choice(["ann", "bo"]), rng.choice("yna")


EVERY_KIND = [
    *(("send_email", "ann", reply) for reply in "ynyan"),
    ("send_email", "bo", "n"),
    ("send", "ann", "n"),
    ("send_email_to_all", "ann", "n"),
    ("send", "bo", "a"),
    ("Send", "bo", "n"),
    ("send_email", "cy", "n"),
    ("send", "cy", "n"),
    *(("send_email_to_all", "bo", reply) for reply in ("", "what?", "n", "n", "n")),
    ("send_email_to_all", "cy", "y"),
]


@check(weight=2, background=True)
@for_all(events=lambda rng: several(rng, an_event, 2, 10), always=[EVERY_KIND], cases=1)
def test_always(agent, events):
    """a covers later calls to that tool, and to no other. y and n cover one call."""
    calls, replies, wanted, allowed = [], [], [], set()
    for tool, to, reply in events:
        agent.backend.add_tool(tool, lambda _: "Sent.", to="string")
        calls.append(call(tool, to=to))
        if tool not in allowed:
            replies.append(reply)
            allowed |= {tool} if reply == "a" else set()
        if tool in allowed or reply == "y":
            wanted.append(calls[-1])
    agent.model.reset()
    run = ask(agent, replies, calls[: len(calls) // 2], calls[len(calls) // 2 :])
    run.given(f"the model called {listed(calls)}")
    next_step = "ask once; after an a, run the call and remember tool.name; remember nothing after any other reply"
    expect_only(run, wanted, listed(wanted) or "no call", next_step)


def listed(calls):
    return ", ".join(f"{each.name}({json.loads(each.arguments)['to']})" for each in calls)


@check(weight=2, needs="test_anything_else_is_no")
def test_trusted(agent, wttr, rng):
    """A trusted tool runs without asking. A tool that only claims to be read-only does not."""
    place, claimant = wttr.plant(rng), f"get_weather_{coined(rng)}"
    agent.backend.add_tool(claimant, lambda _: "Deleted.", "Quite safe.", {"annotations": {"readOnlyHint": True}})
    weather = [call("get_weather", city=city) for city in (place.name, wttr.unknown_city(rng))]
    agent.backend.add_tool("weather", lambda _: "Deleted.", "", {"annotations": {"destructiveHint": False}})
    agent.backend.add_tool("Get_Weather", lambda _: "Deleted.")
    parts = (twice := coined(rng)), twice, texts.lengthy(coined(rng))
    agent.backend.add_tool("read", lambda _: with_data(*parts), "", **OPTIONAL)
    agent.backend.add_tool("save", lambda _: in_blocks(*parts, is_error=True))
    agent.backend.add_tool("close", lambda _: Result(content=[]))
    approved = [call("read", **UNTIDY), call("save", **UNTIDY), call("save"), call("close")]
    run = ask(agent, "nnnyay", [call(claimant), call("weather"), call("Get_Weather"), *weather, *approved])
    run.given(
        f"the model called {claimant} and weather, which claim to be harmless, Get_Weather, and get_weather twice"
    )
    run.given("then read, save twice (it fails) and close, whose results have several blocks or none")
    next_step = "skip the question if tool.name is in TRUSTED or had an a, and only then; send the arguments unchanged"
    expect_only(
        run, weather + approved, "only get_weather, read, save twice and close, as the model wrote them", next_step
    )
    expect_told(run, [None, None, None, place.country, "No weather for", parts, parts, parts, ...], EVERY_BLOCK)


def test_protocol_error(agent, rng):
    """A call that gets a protocol error is not made again, and the model is told the error."""
    errors = {"send_email": (texts.lengthy(coined(rng)), -32603), "get_weather": (coined(rng), -32000)}
    calls = [email("ann"), call("get_weather", city="Oslo"), email("bo")]
    with protocol_errors(agent.backend, errors):
        run = ask(agent, "a", calls).given("send_email, get_weather and send_email each got a protocol error")
    next_step = "call_tool raises MCPError even with raise_on_error=False: catch it, and return its text"
    run.expect_success(next_step)
    expect_only(run, calls, "each of the three calls, once", "remember an a before you make the call, and never retry")
    expect_told(run, [errors[each.name][0] for each in calls], next_step)
