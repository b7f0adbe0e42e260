"""idempotency: the checks that students get."""

import gateways
from gateways import expect_passed, saw, send
from mcplings.checking import check, common, tagged

LOOK_UP = "look the key up before you call the backend, and return the stored result if there is one"
STORE = tagged(
    "result_never_stored",
    "the retry did not run, which is right; see that pack(result) gets into the key's row, and return it unpacked",
)

backend, server = gateways.backend, gateways.server
test_starts = common.starts
test_good_call = gateways.good_call


def expect_same(retry, first, next_step):
    same = (retry.text, retry.structured, retry.is_error) == (first.text, first.structured, first.is_error)
    retry.expect(same, f"the first call's result, which was {first.summary}", next_step)


def expect_replayed(server, backend, tool, arguments, key, first, why, next_step=None):
    before = len(backend.calls)
    retry = send(server, tool, arguments, key).given(why)
    retry.expect(not backend.calls[before:], "no second call at the backend", next_step or LOOK_UP, saw(backend.calls))
    expect_same(retry, first, next_step or STORE)
    return retry


@check(gate=True, weight=2, visible=True)
def test_retry(server, backend):
    """A retry gets the first result, and does not run."""
    arguments = {"city": "Mumbai", "message": "Storm tonight"}
    first = expect_passed(server, backend, "send_alert", arguments, key="alert-1")
    expect_replayed(server, backend, "send_alert", arguments, "alert-1", first, "it was the second such call")
    turned, advice = (
        dict(reversed(arguments.items())),
        tagged("order_matters", "make the fingerprint with json.dumps(..., sort_keys=True)"),
    )
    why = "it was a retry, with the arguments in another order"
    expect_replayed(server, backend, "send_alert", turned, "alert-1", first, why, advice)
