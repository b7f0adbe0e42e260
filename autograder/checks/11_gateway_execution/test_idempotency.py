"""idempotency: one key, one run."""

import gateways
from gateways import begin, expect_passed, expect_refused, saw, send, word
from mcplings.checking import check, common, show
from mcplings.checking.backend import Result

LOOK_UP = "look the key up before you call the backend, and return the stored result if there is one"
STORE = "the retry did not run, which is right; see that pack(result) gets into the key's row, and return it unpacked"
RESERVE = "insert the key's row before the call; a row with no result means that nobody knows what happened"

backend, server = gateways.backend, gateways.server
test_starts = common.starts
test_good_call = gateways.good_call


def alert(rng):
    return {"city": "Mumbai", "message": f"Storm {word(rng)}"}


def expect_same(retry, first, next_step):
    same = (retry.text, retry.structured, retry.is_error) == (first.text, first.structured, first.is_error)
    retry.expect(same, f"the first call's result, which was {first.summary}", next_step)


def expect_replayed(server, backend, tool, arguments, key, first, why, next_step=None):
    before = len(backend.calls)
    retry = send(server, tool, arguments, key).given(why)
    retry.expect(not backend.calls[before:], "no second call at the backend", next_step or LOOK_UP, saw(backend.calls))
    expect_same(retry, first, next_step or STORE)
    return retry


@check(gate=True, weight=0)
def test_new_calls_run(server, backend, rng):
    """A call with no key, or with a new key, always runs."""
    arguments, advice = alert(rng), "equal arguments do not make a retry: only an equal key does"
    for key in (None, None, word(rng), word(rng)):
        expect_passed(server, backend, "send_alert", arguments, advice, key)


@check(gate=True, weight=2, visible=True)
def test_retry(server, backend):
    """A retry gets the first result, and does not run."""
    arguments = {"city": "Mumbai", "message": "Storm tonight"}
    first = expect_passed(server, backend, "send_alert", arguments, key="alert-1")
    expect_replayed(server, backend, "send_alert", arguments, "alert-1", first, "it was the second such call")
    turned, advice = dict(reversed(arguments.items())), "make the fingerprint with json.dumps(..., sort_keys=True)"
    why = "it was a retry, with the arguments in another order"
    expect_replayed(server, backend, "send_alert", turned, "alert-1", first, why, advice)


def test_failed_call(server, backend, rng):
    """An error that the backend returned is replayed too."""
    arguments, key = alert(rng), word(rng)
    with backend.replying("send_alert", lambda _: Result.error(f"Only {rng.randint(2, 99)} of 100 were sent.")):
        first = send(server, "send_alert", arguments, key)
    first.given("the backend answered with a tool error").expect_error("return the backend's result as it is")
    advice = "store the result whether or not it is an error: a call that failed may have done half its work"
    expect_replayed(server, backend, "send_alert", arguments, key, first, "the first such call had failed", advice)


@check(weight=2)
def test_key_reused(server, backend, rng):
    """The same key on a different call is refused."""
    key, arguments = word(rng), {"city": "Oslo", "message": "Snow"}
    expect_passed(server, backend, "send_alert", arguments, key=key)
    why = f"that key had been used for send_alert with {show(arguments)}"
    with common.advising("store a fingerprint of the tool's name and its arguments; if it differs, raise ToolError"):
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
    advice = "hold the key's own asyncio.Lock from the look-up until the result is stored"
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
    why, advice = "the gateway was restarted after the first such call", "keep the keys in the file GATEWAY_STATE"
    expect_replayed(server, backend, "send_alert", arguments, finished, first, why, advice)
    why = "the gateway was killed during the first such call"
    expect_refused(server, backend, "send_alert", arguments, why, RESERVE, cut_off)


test_stdout_is_clean = gateways.stdout_is_clean
