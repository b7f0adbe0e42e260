"""stdio_client: several calls at once, over pipes, to a server that misbehaves."""

import time

from clients import Plan, Run, weather_in
from mcplings.checking import check, coined, show, tagged
from visible import test_stdio_client as visible
from visible.test_stdio_client import expect_replies

NEARLY_A_MEGABYTE = 26_290
"""Pieces of 38 bytes, which leaves room for the rest of the reply."""


def some_calls(rng, count=3):
    return [weather_in(coined(rng).title()) for _ in range(count)]


test_runs = visible.test_runs
test_one_call = visible.test_one_call


@check(gate=True)
def test_several_calls(answer, rng):
    """Each call gets its own reply."""
    calls = some_calls(rng)
    expect_replies(Run(answer, Plan(coined(rng)), calls), calls, "read a line at a time, until each call has its reply")


def test_any_reply(answer, rng):
    """A reply is kept whole, whatever it holds, and whether it is a result or an error."""
    calls = [
        weather_in(f" Zürich\n東京\u2028{coined(rng)} "),
        weather_in('"method": "notifications/message" ' * NEARLY_A_MEGABYTE + coined(rng)),
        {"name": coined(rng), "arguments": {}},
        {"name": "get_weather", "arguments": {"city": "", "days": 0, "units": None, "near": [{}]}},
        *some_calls(rng, 1) * 2,
    ]
    circumstance = 'each reply held a "method" of its own, deep down, and the second had nearly 1,000,000 bytes'
    run = Run(answer, Plan(coined(rng), "odd replies"), calls, circumstance)
    advice = 'read a line at a time, however long, and decode it: if its top level has an "id", keep it whole'
    expect_replies(run, calls, advice)


@check(weight=2)
def test_out_of_order(answer, rng):
    """All the calls are sent at once, and replies that come out of order are put right."""
    calls = some_calls(rng, rng.randint(260, 300))
    plan = Plan(coined(rng), "shuffle", hold=len(calls))
    run = Run(answer, plan, calls)
    run.sent = f"{len(calls)} calls; the server waited for them all, and answered the first one last"
    expect_replies(
        run,
        calls,
        tagged("trusts_the_order", "keep the replies in a dict by their id, and make the list from that at the end"),
    )


def test_notifications(answer, rng):
    """A notification is not taken for a reply."""
    calls = some_calls(rng)
    run = Run(answer, Plan(coined(rng), "notifications"), calls, "notifications came before each reply")
    expect_replies(
        run, calls, tagged("every_message_has_an_id", "a message with no id is a notification: skip it, and read on")
    )


def test_noise(answer, rng):
    """Lines that are not messages are skipped."""
    calls = some_calls(rng)
    circumstance = "the server also printed banners, one of them in Latin-1, blank lines, 42, null and a list"
    circumstance += (
        ", half an object, and log lines that quote a message; each reply began with a space and ended in CRLF"
    )
    advice = 'skip a line if json.loads refuses the whole of it, or gives no dict; read with errors="replace"'
    expect_replies(Run(answer, Plan(coined(rng), "noise"), calls, circumstance), calls, advice)


def test_chatty_stderr(answer, rng):
    """A server that writes a lot to stderr is not held up, or misread."""
    calls = some_calls(rng, 1)
    run = Run(answer, Plan(coined(rng), "stderr"), calls, "the server first wrote 2 MB to stderr")
    advice = tagged(
        "unread_stderr",
        "a pipe that nobody reads fills up, and subprocess.STDOUT mixes logs with replies: leave stderr= out",
    )
    expect_replies(run, calls, advice)


@check(needs=("test_out_of_order", "test_noise"))
def test_server_dies(answer, rng):
    """When the server dies, the replies so far are kept and the rest are None."""
    calls = some_calls(rng)
    advice = tagged(
        "counts_on_every_reply",
        'read until readline() gives "", since the pipe may hold replies after poll() says that the server has gone; '
        "then use replies.get(id)",
    )
    for status in (1, 0):
        plan = Plan(coined(rng), "exit", hold=len(calls), status=status)
        circumstance = "the server wrote many blank lines, answered the second call, "
        circumstance += f"and exited with {status} halfway through another reply"
        expect_replies(Run(answer, plan, calls, circumstance), calls, advice, unanswered=[calls[0], calls[2]])


@check(needs=("test_out_of_order", "test_noise"))
def test_dies_early(answer, rng):
    """So they are when it dies while the client is still sending."""
    # More than a pipe holds. A short request that cannot be sent stays in the buffer, so that close() fails too.
    rest = [*[weather_in("a" * 1000)] * 150, weather_in("a" * 150_000)]
    calls = [*some_calls(rng, 1), *rest]
    run = Run(answer, Plan(coined(rng), "early exit"), calls)
    run.sent = f"{len(calls)} calls; the server answered the first, and exited without reading on"
    is_right = isinstance(run.printed, list) and run.printed[1:] == [None] * len(rest)
    is_right = is_right and run.answers(calls[0], run.printed[0])
    advice = tagged(
        "leaves_replies_in_the_pipe",
        "a write, a flush or a close raises OSError once the server has gone: catch that, "
        'and read until readline() gives "", whatever poll() says',
    )
    run.expect(is_right, "the first reply, and None for each of the others", advice)


@check(background=True)
def test_hangs_up(answer, rng):
    """The server's stdin is closed after the last reply, and the server is given time to exit."""
    calls = some_calls(rng, 2)
    plan = Plan(coined(rng), "slow", hold=len(calls))
    run = Run(answer, plan, calls, "the server took a moment over the last reply, and 0.7 seconds to exit")
    # On a busy machine, a second may not be enough for the server. Load only lengthens the client's wait.
    replied = run.events.get("replied")
    has_waited = isinstance(replied, float) and time.time() - replied >= 1
    advice = "read the replies, then server.stdin.close(), then server.wait(); communicate() closes stdin too soon"
    run.expect(
        "abandoned" not in run.events,
        "stdin stays open",
        advice,
        tagged("hangs_up_first", "stdin was closed, so the call was dropped"),
    )
    expect_replies(run, calls, advice)
    run.expect(
        "left" in run.events or (has_waited and "hung up" in run.events),
        "a server that has exited by itself",
        advice,
        tagged("kills_the_server", "the server was cut off"),
    )


def test_environment(answer, rng):
    """The server is given its own key, and not the client's other secrets."""
    passed = {"SERPER_API_KEY": coined(rng), "WTTR_URL": "", "SERPER_URL": None, "HOME": str(answer.new_folder())}
    secrets = {
        name: coined(rng) for name in ("OPENAI_API_KEY", "SERPER_ADMIN", "PATH_KEY", "LC_KEY", coined(rng).upper())
    }
    plan, circumstance = Plan(variables=(*passed, *secrets)), f"the client had {show(passed | secrets)}"
    run = Run(answer, plan, some_calls(rng, 1), circumstance, passed | secrets)
    seen = run.events.get("started")
    run.expect(
        seen == passed | dict.fromkeys(secrets),
        received=f"the server had {show(seen)}",
        expected="HOME, SERPER_API_KEY and the empty WTTR_URL, which are in PASSED and are set, and none of the others",
        next_step="give Popen env=, a dict of those variables in PASSED that are set; without it a child gets them all",
    )
