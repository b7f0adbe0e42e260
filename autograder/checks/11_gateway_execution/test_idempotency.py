"""idempotency: one key, one run."""

import gateways
from gateways import begin, expect_passed, expect_refused, saw, send, word
from mcplings.checking import Result, check, common, show, tagged
from visible import test_idempotency as visible
from visible.test_idempotency import expect_replayed, expect_same

RESERVE = tagged(
    "stores_the_key_afterwards",
    "insert the key's row before the call; a row with no result means that nobody knows what happened",
)

backend, server = visible.backend, visible.server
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


@check(weight=2)
def test_key_reused(server, backend, rng):
    """The same key on a different call is refused."""
    key, arguments = word(rng), {"city": "Oslo", "message": "Snow"}
    expect_passed(server, backend, "send_alert", arguments, key=key)
    why = f"that key had been used for send_alert with {show(arguments)}"
    with common.advising(
        tagged(
            "fingerprint_lacks_the_tool",
            "store a fingerprint of the tool's name and its arguments; if it differs, raise ToolError",
        )
    ):
        expect_refused(server, backend, "send_alert", alert(rng), why, "", key)
        expect_refused(server, backend, backend.new_tool, arguments, why, "", key)


@check(weight=2)
def test_two_at_once(server, backend, rng):
    """A retry waits for a first call that is still running, and other keys do not."""
    arguments, key = alert(rng), word(rng)
    with backend.holding("send_alert"):
        calls = [begin(server, "send_alert", arguments, key)]
        server.wait_until(lambda: backend.calls or calls[0].done)
        calls.append(begin(server, "send_alert", arguments, key))
        other = begin(server, "get_weather", {"city": "Oslo"}, word(rng))
        overtook = server.wait_until(lambda: other.done)
    first, retry = (call.result() for call in calls)
    alerts = [call for call in backend.calls if call.name == "send_alert"]
    advice = tagged("no_lock", "hold the key's own asyncio.Lock from the look-up until the result is stored")
    retry.given("the first such call was still running")
    retry.expect(len(alerts) == 1, "one call at the backend", advice, saw(alerts))
    first.expect_success(advice)
    expect_same(retry, first, advice)
    other.result().given("a call with another key was still running").expect(
        overtook, "a reply at once", "use a lock for each key, not one for all", "no reply until that call had ended"
    )


@check(weight=2)
def test_unknown_outcome(server, backend, rng):
    """A call whose reply was lost is not run again."""
    arguments, key = alert(rng), word(rng)
    with backend.replying("send_alert", backend.hang_up):
        send(server, "send_alert", arguments, key).given("the backend dropped the connection").expect_error()
    why = "the backend had dropped the connection during the first such call"
    expect_refused(server, backend, "send_alert", arguments, why, RESERVE, key)


@check(weight=2)
def test_restart(answer, server, backend, rng):
    """Keys outlast a crash: a finished call is replayed, and one that was cut off is refused."""
    arguments, finished, cut_off = alert(rng), word(rng), word(rng)
    first = expect_passed(server, backend, "send_alert", arguments, key=finished)
    with backend.holding():
        pending = begin(server, "send_alert", arguments, cut_off)
        server.wait_until(lambda: backend.calls[1:] or pending.done)
        server.process.stop()
    server = answer.shared(env=gateways.settings(answer, backend))
    why, advice = (
        "the gateway was restarted after the first such call",
        tagged("in_memory", "keep the keys in the file GATEWAY_STATE"),
    )
    expect_replayed(server, backend, "send_alert", arguments, finished, first, why, advice)
    why = "the gateway was killed during the first such call"
    expect_refused(server, backend, "send_alert", arguments, why, RESERVE, cut_off)


test_stdout_is_clean = common.stdout_is_clean_unscored
