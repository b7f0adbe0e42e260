"""idempotency: one key, one run."""

import clocked
import gateways
from gateways import begin, expect_passed, expect_refused, saw, send, word
from mcplings.checking import Result, as_object, check, common, for_all, joined, nested, show, tagged
from visible import test_idempotency as visible
from visible.test_idempotency import STORE, expect_replayed, expect_same

IMAGE = {"type": "image", "mimeType": "image/png", "data": "QUJD"}
RESERVE = tagged(
    "stores_the_key_afterwards",
    "insert the key's row before the call; a row with no result means that nobody knows what happened",
)
UNDISTURBED = "a retry that is cancelled must leave the first call alone: wait on a lock, and not on its task"

backend, clock, server = visible.backend, clocked.clock, clocked.server
test_starts = visible.test_starts
test_good_call = visible.test_good_call


def alert(rng):
    return {"city": "Mumbai", "message": f"Storm {word(rng)}"}


@check(gate=True, weight=0)
def test_new_calls_run(server, backend, rng):
    """A call with no key, or with a new key, always runs."""
    arguments, advice = alert(rng), tagged("is_a_cache", "equal arguments do not make a retry: only an equal key does")
    for key in (None, None, word(rng), word(rng)):
        expect_passed(server, backend, "send_alert", arguments, advice, key)


test_retry = visible.test_retry


def test_any_key(server, backend, rng):
    """Keys that differ in any way are different keys."""
    arguments, name, number = alert(rng), word(rng, 300), rng.randint(1, 10**6)
    advice = "a key is any text, and only the same text is the same key: give it to SQLite as it is, with ?"
    accented = (f"it's {letter} {name}" for letter in ("e\u0301", "é"))
    for key in (name, name.upper(), f"{name} ", f"{name[:-1]}%", str(number), f"0{number}", *accented):
        first = expect_passed(server, backend, "send_alert", arguments, advice, key)
    expect_replayed(server, backend, "send_alert", arguments, key, first, "it was a retry", advice)


DEEP = {"b": {"y": 1, "x": None}, "a": [{"d": "é", "c": [{"f": 1.5, "e": False}]}]}


@check(weight=1)
@for_all(details=nested.an_object, always=[DEEP], cases=2)
def test_any_retry(server, backend, rng, details):
    """Every retry gets the whole result, in whatever order its keys are at any depth."""
    expect_whole_retry(server, backend, rng, details, " é\r\n" * 17_000)


def expect_whole_retry(server, backend, rng, details, text="é"):
    arguments, key = alert(rng) | {"details": details}, word(rng)
    blocks = [{"type": "text", "text": word(rng)}, IMAGE, {"type": "text", "text": text}]
    result = Result(content=blocks, structuredContent={"sent": [0, None]}, _meta={"backend/id": word(rng)})
    with backend.replying("send_alert", lambda _: result):
        first = send(server, "send_alert", arguments, key)
    first.expect_success(gateways.FORWARD)
    advice = tagged("sorts_the_top_level", "json.dumps(..., sort_keys=True) sorts the keys at every depth")
    for again, why, next_step in (
        (arguments, "it was a retry", None),
        (nested.reordered(arguments), f"it was a second retry of {show(arguments)}", advice),
    ):
        retry = expect_replayed(server, backend, "send_alert", again, key, first, why, next_step)
        retry.expect(retry.content == first.content, f"the first call's blocks, {show(first.content)}", STORE)
        wanted, got = (as_object(call.result.get("_meta")).get("backend/id") for call in (first, retry))
        retry.expect(
            got == wanted, f"the first call's _meta, with backend/id: {show(wanted)}", STORE, show(retry.result)
        )


def test_failed_call(server, backend, rng):
    """An error that the backend returned is replayed too."""
    arguments, key = alert(rng), word(rng)
    with backend.replying("send_alert", lambda _: Result.error(f"Only {rng.randint(2, 99)} of 100 were sent.")):
        first = send(server, "send_alert", arguments, key)
    first.given("the backend answered with a tool error").expect_error("return the backend's result as it is")
    advice = tagged(
        "forgets_failures",
        "store the result whether or not it is an error: a call that failed may have done half its work",
    )
    expect_replayed(server, backend, "send_alert", arguments, key, first, "the first such call had failed", advice)
    expect_refused(server, backend, "send_alert", alert(rng), "its key was used by a call that failed", advice, key)
    key, advice = word(rng), "a key counts for every tool, and for a result that is empty"
    with backend.replying("get_weather", lambda _: Result(content=[])):
        first = send(server, "get_weather", {"city": "Oslo"}, key)
    expect_replayed(server, backend, "get_weather", {"city": "Oslo"}, key, first, "it was a retry", advice)


LOOKALIKES = {
    "count": (1, ["1", True]),
    "urgent": (False, ["False", "false", 0, None]),
    "until": (None, ["None", "null", ""]),
    "to": ([1], ["[1]", 1]),
    "extra": ({}, ["{}", []]),
}


def expect_types_differ(server, backend, rng):
    key, arguments = word(rng), alert(rng) | {name: value for name, (value, _) in LOOKALIKES.items()}
    expect_passed(server, backend, "send_alert", arguments, key=key)
    advice = tagged("values_as_text", "give json.dumps the arguments as they are: it keeps each value's type")
    for name, (value, others) in LOOKALIKES.items():
        why = f"that key had been used with {show(value)} as {name}"
        for other in others:
            with common.advising(advice):
                expect_refused(server, backend, "send_alert", arguments | {name: other}, why, "", key)


@check(weight=2)
def test_key_reused(server, backend, rng):
    """The same key on a different call is refused, and still serves its own."""
    details = {"to": ["a", "b"], "level": 1, "id": 2**53 + 1, "note": {"text": "Snow é" + "." * 20_000 + "a"}}
    key, arguments = word(rng), {"city": "Oslo", "message": "Snow", "details": details}
    first = expect_passed(server, backend, "send_alert", arguments, key=key)
    long = details["note"]["text"]
    changes = [
        {"to": ["b", "a"]},
        {"to": ["a", "b", "b"]},
        {"level": "1"},
        {"level": 1.0000000001},
        {"level": True},
        {"more": None},
    ]
    changes += [{"note": {"text": long[:-1] + "b"}}, {"note": {"other": long}}]
    changes += [{"note": {"text": long.replace(*swap)}} for swap in (("é", "e\u0301"), (" ", "  "))]
    others = [
        alert(rng),
        {"city": "Oslo", "message": "Snow"},
        arguments | {"details": details | {"to": "['a', 'b']"}},
        arguments | {"city": "Snow", "message": "Oslo"},
        arguments | {"city": "OsloS", "message": "now"},
        *(arguments | {"more": nothing} for nothing in (None, "", {})),
        arguments | {"_id": 1},
        arguments | {"details": details | {"id": 2**53}},
        *(arguments | {"city": city} for city in ("oslo", "Oslo ", "Osloé")),
        *(arguments | {"details": details | change} for change in changes),
        *(nested.changed(rng, arguments) for _ in range(3)),
    ]
    why = f"that key had been used for send_alert with {show(arguments)}"
    with common.advising(
        tagged(
            "fingerprint_lacks_the_tool",
            "store a fingerprint of the tool's name and its exact arguments; if it differs, raise ToolError",
        )
    ):
        for other in others:
            expect_refused(server, backend, "send_alert", other, why, "", key)
        expect_refused(server, backend, backend.new_tool, arguments, why, "", key)
    why, advice = "it was a retry, after other calls with its key were refused", "a refusal must not change the row"
    expect_replayed(server, backend, "send_alert", arguments, key, first, why, advice)
    expect_types_differ(server, backend, rng)


@check(weight=2)
def test_two_at_once(server, backend, clock, rng):
    """A retry waits for a first call that is still running, and other keys do not."""
    expect_retry_waits(server, backend, rng, clock)


def expect_retry_waits(server, backend, rng, clock=None):
    arguments, twin_key, start, end = alert(rng), word(rng), word(rng, 40), word(rng, 40)
    # These have the same start, end, length and CRC-32, so a lock that is picked by any of those is shared.
    key, near_key = (f"{start}{middle}{end}" for middle in ("plumless", "buckeroo"))
    backend.calls.clear()
    with backend.holding("send_alert"):
        calls = [begin(server, "send_alert", arguments, key)]
        server.wait_until(lambda: backend.calls or calls[0].done)
        calls += [begin(server, "send_alert", each, key) for each in (arguments, arguments, alert(rng))]
        impatient = begin(server, "send_alert", arguments, key)
        others = [begin(server, "get_weather", {"city": "Oslo"}, each) for each in (near_key, None)]
        overtook = server.wait_until(lambda: all(other.done for other in others))
        alerts = [call for call in backend.calls if call.name == "send_alert"]
        impatient.cancel()
        if clock and overtook:
            clock.advance(130)
        others.append(begin(server, "send_alert", arguments, twin_key))
        overtook = overtook and server.wait_until(lambda: backend.calls[len(alerts) + 2 :] or others[-1].done)
    first, *retries, misuse = (call.result() for call in calls)
    other = [other.result() for other in others][-1]
    alerts = [call for call in backend.calls if call.name == "send_alert"][:-1]
    advice = tagged("no_lock", "hold the key's own asyncio.Lock from the look-up until the result is stored")
    for call in (*retries, misuse):
        call.given("the first call with that key was still running")
    retries[0].expect(len(alerts) == 1, "one call at the backend", advice, saw(alerts))
    misuse.given("it had other arguments").expect_error("compare the fingerprints after the wait too")
    other.given("a call with another key was still running").expect(
        overtook,
        "no waiting",
        "give each whole key a lock that no other shares, and none to a call with no key",
        "a call that waited",
    )
    first.given("one of its retries was cancelled while it waited").expect_success(UNDISTURBED)
    for retry in retries:
        expect_same(retry, first, joined(advice, "wait with no time limit, whatever becomes of other retries"))


def expect_not_run_again(server, backend, rng):
    arguments, key = alert(rng), word(rng)
    with backend.replying("send_alert", backend.hang_up):
        send(server, "send_alert", arguments, key).given("the backend dropped the connection").expect_error()
    why = "the backend had dropped the connection during the first such call"
    expect_refused(server, backend, "send_alert", arguments, why, RESERVE, key)
    expect_refused(server, backend, "send_alert", arguments, f"{why}, and one retry was refused", RESERVE, key)


@check(weight=2)
def test_unknown_outcome(server, backend, rng):
    """A call whose reply was lost is not run again."""
    expect_not_run_again(server, backend, rng)
    arguments, key = alert(rng), word(rng)
    with backend.breaking("Internal error"):
        send(server, "send_alert", arguments, key)
    why = "the backend had answered the first such call with a protocol error"
    expect_refused(server, backend, "send_alert", arguments, why, RESERVE, key)
    arguments, key = alert(rng), word(rng)
    backend.calls.clear()
    with backend.replying("send_alert", backend.hang_up):
        with backend.holding("send_alert"):
            calls = [begin(server, "send_alert", arguments, key)]
            server.wait_until(lambda: backend.calls or calls[0].done)
            calls.append(begin(server, "send_alert", arguments, key))
            send(server, "get_weather", {"city": "Oslo"})  # By its reply, the retry is waiting.
        with common.advising("wake a waiting retry however the first call ends, and have it read the row again"):
            retry = [call.result() for call in calls][1].given(
                "it was waiting when the first call's connection dropped"
            )
            alerts = [call for call in backend.calls if call.name == "send_alert"]
            retry.expect(len(alerts) == 1, "one call at the backend", "", saw(alerts))
            retry.expect_error()


@check(weight=0, needs="test_unknown_outcome")
def test_cancelled(server, backend, rng):
    """Nor is a call that the host cancelled."""
    arguments, key = alert(rng), word(rng)
    advice = tagged("frees_a_cancelled_key", "keep the key's row, and free its lock: a cancelled call may have run")
    backend.calls.clear()
    with common.advising(advice):
        with backend.holding("send_alert"):
            first = begin(server, "send_alert", arguments, key)
            server.wait_until(lambda: backend.calls or first.done)
            first.cancel()
            retry = begin(server, "send_alert", arguments, key)
            send(server, "get_weather", {"city": "Oslo"})  # By its reply, the cancellation has been read.
        call = retry.result().given("the host had cancelled the first such call while it ran")
    # An answer may let the first call finish, and then it has a result to give.
    alerts = [each for each in backend.calls if each.name == "send_alert"]
    call.expect(len(alerts) == 1, "one call at the backend", advice, saw(alerts))
    if not call.holds("receipt"):
        call.expect_error(advice)


@check(weight=2)
def test_restart(answer, server, backend, rng):
    """Keys outlast a crash: a finished call is replayed, and one that was cut off is refused."""
    arguments, finished, cut_off = alert(rng), word(rng), word(rng)
    first = expect_passed(server, backend, "send_alert", arguments, key=finished)
    failed = word(rng)
    blocks = [{"type": "text", "text": f"No luck with {failed}"}, IMAGE, {"type": "text", "text": " é\r\n"}]
    with backend.replying("send_alert", lambda _: Result(content=blocks, structuredContent={"sent": 0}, isError=True)):
        failure = send(server, "send_alert", arguments, failed)
    backend.calls.clear()
    with backend.holding():
        pending = begin(server, "send_alert", arguments, cut_off)
        server.wait_until(lambda: backend.calls or pending.done)
        server.process.stop()
    server = answer.shared(env=gateways.settings(answer, backend))
    why, advice = (
        "the gateway was restarted after the first such call",
        tagged("in_memory", "keep the keys in the file GATEWAY_STATE"),
    )
    expect_refused(server, backend, "send_alert", alert(rng), "its key was used before a restart", advice, finished)
    expect_replayed(server, backend, "send_alert", nested.reordered(arguments), finished, first, why, advice)
    retry = expect_replayed(server, backend, "send_alert", arguments, failed, failure, why, advice)
    retry.expect(retry.content == failure.content, f"the first call's blocks, {show(failure.content)}", STORE)
    why = "the gateway was killed during the first such call"
    expect_refused(server, backend, "send_alert", arguments, why, RESERVE, cut_off)
    state = answer.folder / "state.db"
    first.expect(state.is_file() and state.stat().st_size, "keys in the file GATEWAY_STATE", advice, "no keys there")


test_stdout_is_clean = common.stdout_is_clean_unscored
