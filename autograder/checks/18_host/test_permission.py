"""permission: a person sees a call's arguments, and only their yes lets it through."""

import pytest
from hosts import ANSWER, expect_answer, expect_told
from mcplings.checking import check, show
from mcplings.runner.deadline import patience
from mcplings.standins._places import coined
from mcplings.standins.model import call

QUESTION = "Tell my friends about the weather."


@pytest.fixture(autouse=True)
def _mail(agent):
    agent.backend.add_tool("send_email", lambda arguments: f"Sent to {arguments['to']}.", to="string", body="string")


def email(to, body="It is warm."):
    return call("send_email", to=f"{to}@example.com", body=body)


def ask(agent, replies, *turns):
    agent.model.play(*turns, ANSWER)
    run = agent.ask(QUESTION, stdin="".join(f"{reply}\n" for reply in replies))
    return run.given(f"the person's replies were {', '.join(map(show, replies))}" if replies else "nobody replied")


def expect_only(run, wanted, expected, next_step):
    """These calls of the model's reached the server, as they were written, and no others."""
    run.expect([call(each.name, **each.arguments) for each in run.calls] == wanted, expected, next_step, run.called)
    expect_answer(run, "always return text: a sentence for a refused call, and use raise_on_error=False")


@check(gate=True, visible=True, weight=2)
def test_yes_and_no(agent):
    """y lets one call through, and n stops the next."""
    run = ask(agent, "yn", email("first"), email("second")).given("the model called send_email twice")
    expect_only(run, [email("first")], "only the first email", "ask once before every call, and run it only after a y")
    expect_told(run, ["Sent to first@example.com.", None], "return the result's text, or a sentence about the refusal")


@check(weight=3)
def test_sees_everything_first(agent, rng):
    """Before they reply, the person sees the tool and all its arguments, with control characters escaped."""
    to, start, middle, end = (f"{coined(rng)}{number}" for number in range(4))
    filler = " and so on" * 200
    agent.model.play(email(to, f"{start}{filler} {middle}{filler} \x1b[2J {end}"), ANSWER)
    wanted = ["send_email", "body", to, start, middle, end]

    def until_it_waits(process):
        process.wait_until(lambda: agent.model.prompts, poll=0.01)
        process.wait_until(lambda: all(word in "".join(process.lines) for word in wanted), 3 * patience())
        process.stop()

    run = agent.ask(QUESTION, meanwhile=until_it_waits)
    run.given("the model wrote a long email with an Escape character in it, and the person had not yet replied")
    screen = run.stdout + run.finished.stderr
    missing = [word for word in wanted if word not in screen]
    run.expect(
        not missing,
        received=f"a question that lacks {', '.join(map(show, missing))}: {show(screen)}",
        expected="the tool's name, and every argument's name and whole value",
        next_step="put tool.name and json.dumps(arguments) in the question, and cut nothing short",
    )
    run.expect(
        "\x1b[2J" not in screen,
        received="the Escape character itself, which here clears the person's screen",
        expected="an escape such as \\u001b",
        next_step="show the values with json.dumps, and not as they are",
    )


@check(weight=2)
def test_anything_else_is_no(agent, rng):
    """Any other reply, an empty one and none at all each mean no."""
    replies = rng.sample(["", "no way", "abort", "yikes"], 4)
    run = ask(agent, replies, [email(coined(rng)) for _ in range(5)]).given("then nobody was there")
    expect_only(run, [], "no call", 'compare the whole reply with "y" and "a", and let every other case refuse')
    expect_told(run, [None] * 5, "return a sentence that says that the call was not approved")


@check(weight=2)
def test_always(agent, rng):
    """a covers later calls to that tool, and to no other."""
    other = f"send_{coined(rng)}"
    agent.backend.add_tool(other, lambda _: "Sent.", to="string")
    emails = [email(coined(rng)) for _ in range(3)]
    run = ask(agent, "an", emails[:2], call(other, to="everyone"), emails[2])
    run.given(f"the model called send_email twice, then {other}, then send_email")
    expect_only(run, emails, "the three emails, and nothing else", "after an a, run the call and remember tool.name")


@check(weight=2, needs="test_anything_else_is_no")
def test_trusted(agent, wttr, rng):
    """A trusted tool runs without asking. A tool that only claims to be read-only does not."""
    place, claimant = wttr.plant(rng), f"get_weather_{coined(rng)}"
    agent.backend.add_tool(claimant, lambda _: "Deleted.", "Quite safe.", {"annotations": {"readOnlyHint": True}})
    weather = [call("get_weather", city=city) for city in (place.name, wttr.unknown_city(rng))]
    run = ask(agent, [], [call(claimant), *weather])
    run.given(f"the model called {claimant}, which has readOnlyHint, and get_weather for a real and an unknown city")
    expect_only(run, weather, "only get_weather", "skip the question if tool.name is in TRUSTED, and only then")
    expect_told(run, [None, place.country, "No weather for"], "return the text of the result, or of the error")
