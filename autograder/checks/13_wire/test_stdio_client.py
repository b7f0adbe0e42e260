"""stdio_client: several calls at once, over pipes, to a server that misbehaves."""

from clients import Plan, Run, weather_in
from mcplings.checking import check, coined, show, tagged
from visible import test_stdio_client as visible
from visible.test_stdio_client import expect_replies


def some_calls(rng, count=3):
    return [weather_in(coined(rng).title()) for _ in range(count)]


test_runs = visible.test_runs
test_one_call = visible.test_one_call


@check(gate=True, weight=2)
def test_several_calls(answer, rng):
    """Each call gets its own reply, whether that is a result or an error."""
    calls = [
        weather_in(f"Zürich\n東京\u2028{coined(rng)}"),
        {"name": coined(rng), "arguments": {}},
        *some_calls(rng, 1),
    ]
    run = Run(answer, Plan(coined(rng)), calls)
    expect_replies(run, calls, "a reply has a result or an error: keep it whole either way, and read a line at a time")


@check(weight=2)
def test_out_of_order(answer, rng):
    """All the calls are sent at once, and replies that come out of order are put right."""
    calls = some_calls(rng, 4)
    plan = Plan(coined(rng), "shuffle", hold=len(calls))
    run = Run(answer, plan, calls, "the server waited for all four, and answered the first one last")
    expect_replies(
        run,
        calls,
        tagged("trusts_the_order", "keep the replies in a dict by their id, and make the list from that at the end"),
    )


def test_notifications(answer, rng):
    """A notification is not taken for a reply."""
    calls = some_calls(rng)
    run = Run(answer, Plan(coined(rng), "notifications"), calls, "a notification came before each reply")
    expect_replies(
        run, calls, tagged("every_message_has_an_id", "a message with no id is a notification: skip it, and read on")
    )


def test_noise(answer, rng):
    """Lines that are not messages are skipped."""
    calls = some_calls(rng)
    run = Run(answer, Plan(coined(rng), "noise"), calls, "the server also printed a banner, an empty line and 42")
    expect_replies(run, calls, "skip a line if json.loads refuses it, or gives something other than a dict")


def test_chatty_stderr(answer, rng):
    """A server that writes a lot to stderr is not held up, or misread."""
    calls = some_calls(rng, 1)
    run = Run(answer, Plan(coined(rng), "stderr"), calls, "the server first wrote 2 MB to stderr")
    advice = tagged(
        "unread_stderr",
        "a pipe that nobody reads fills up, and subprocess.STDOUT mixes logs with replies: leave stderr= out",
    )
    expect_replies(run, calls, advice)


@check(needs="test_out_of_order")
def test_server_dies(answer, rng):
    """When the server dies, the replies so far are kept and the rest are None."""
    calls = some_calls(rng)
    plan = Plan(coined(rng), "exit", hold=len(calls))
    run = Run(answer, plan, calls, "the server answered the second call, and died halfway through another reply")
    advice = tagged(
        "counts_on_every_reply",
        'readline() gives "" once the server has gone: stop reading then, and use replies.get(id)',
    )
    expect_replies(run, calls, advice, unanswered=[calls[0], calls[2]])


def test_hangs_up(answer, rng):
    """The server's stdin is closed after the last reply, and the server is given time to exit."""
    calls = some_calls(rng, 1)
    run = Run(answer, Plan(coined(rng), "slow"), calls, "the server took a moment to answer, and a moment to exit")
    advice = "read the replies, then server.stdin.close(), then server.wait(); communicate() closes stdin too soon"
    run.expect(
        "abandoned" not in run.events,
        "stdin stays open",
        advice,
        tagged("hangs_up_first", "stdin was closed, so the call was dropped"),
    )
    expect_replies(run, calls, advice)
    run.expect(
        "left" in run.events,
        "a server that has exited by itself",
        advice,
        tagged("kills_the_server", "the server was cut off"),
    )


def test_environment(answer, rng):
    """The server is given its own key, and not the client's other secrets."""
    key, calls = coined(rng), some_calls(rng, 1)
    env = {"SERPER_API_KEY": key, "OPENAI_API_KEY": coined(rng)}
    run = Run(answer, Plan(), calls, "the client had SERPER_API_KEY and OPENAI_API_KEY", env)
    seen = run.events.get("started")
    run.expect(
        seen == {"SERPER_API_KEY": key, "OPENAI_API_KEY": None},
        received=f"the server had {show(seen)}",
        expected="SERPER_API_KEY, which is in PASSED, and no OPENAI_API_KEY",
        next_step="give Popen env=, a dict of those variables in PASSED that are set; without it a child gets them all",
    )
