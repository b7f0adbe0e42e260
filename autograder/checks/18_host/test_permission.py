"""permission: a person sees a call's arguments, and only their yes lets it through."""

from hosts import ANSWER, expect_told
from mcplings.checking import call, check, coined, patience, show, tagged
from visible import test_permission as visible
from visible.test_permission import QUESTION, ask, email, expect_only

_mail = visible._mail
test_yes_and_no = visible.test_yes_and_no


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
        next_step=tagged(
            "shows_a_preview", "put tool.name and json.dumps(arguments) in the question, and cut nothing short"
        ),
    )
    run.expect(
        "\x1b[2J" not in screen,
        received=tagged(
            "shows_values_as_they_are", "the Escape character itself, which here clears the person's screen"
        ),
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
