"""stdio_client: the checks that students get."""

from clients import FLUSH, Plan, Run, weather_in
from mcplings.checking import check, show, tagged

SEND_ALL = tagged("one_at_a_time", "write every request, and flush, before you read the first reply")
KEEP_REPLY = tagged(
    "id_zero_is_no_id",
    'the request arrived, so look at how you read: keep the whole decoded line if "id" in message '
    "(an id of 0 is false), and stop once every call has its reply",
)


def expect_replies(run, calls, next_step, unanswered=()):
    run.expect_json_rpc()
    for request in run.heard("tools/call"):
        run.expect_modern(request)
    if run.plan.hold > 1:
        run.expect_calls(calls, SEND_ALL)
    whole = isinstance(run.printed, list) and len(run.printed) == len(calls)
    run.expect(whole, f"a list with {len(calls)} in it, one for each call", next_step)
    for place, (call, reply) in enumerate(zip(calls, run.printed, strict=True)):
        right = reply is None if call in unanswered else run.answers(call, reply)
        whole_reply = tagged("only_the_result", f"at index {place}, the whole reply to {show(call)}")
        wanted = f"at index {place}, None" if call in unanswered else whole_reply
        run.expect(right, wanted, next_step, f"at index {place}, {show(reply)}")
    run.expect_calls(calls, "send each call once")


@check(gate=True, weight=0, visible=True)
def test_runs(answer):
    """With no calls, the program runs and gives an empty list."""
    run = Run(answer, Plan(), [])
    run.expect(run.printed == [], "[]", "return a list, and close the server's stdin before you wait for it to exit")


@check(gate=True, weight=0, visible=True)
def test_one_call(answer):
    """One call reaches the server, and its reply comes back."""
    calls = [weather_in("Oslo")]
    run = Run(answer, Plan(), calls)
    arrived = any(line.endswith("\n") for line in run.lines)
    expect_replies(run, calls, KEEP_REPLY if arrived else FLUSH)
