"""timeouts: the checks that students get."""

import gateways
from gateways import QUICK_TOOL, expect_passed
from mcplings.checking import STALL_SECONDS, check, common, tagged

DEADLINE = "await call_next inside `async with asyncio.timeout(seconds)`, and turn TimeoutError into ToolError"

backend, server = gateways.backend, gateways.server
test_starts = common.starts
test_good_call = gateways.good_call


def stall(server, backend):
    """Call a tool that takes far too long. Gives the call, and whether the backend carried it out all the same."""
    before = len(backend.calls)

    def send():
        call = gateways.send(server, QUICK_TOOL, {})
        # On a busy machine, the time can run out before the call has even been sent.
        if server.wait_until(lambda: backend.calls[before:], idle_seconds=0.5):
            server.wait_until(lambda: backend.calls[-1].cancelled or backend.calls[-1].finished, 2 * STALL_SECONDS)
        return call

    with backend.holding(QUICK_TOOL, seconds=STALL_SECONDS):
        call = common.reaching(backend.calls, send)
    call.given("TOOL_TIMEOUTS gave it 0.2 seconds, and the backend took ten times as long")
    return call, any(one.finished for one in backend.calls[before:])


@check(weight=3, visible=True)
def test_deadline(server, backend):
    """A call past its limit is an error, the backend is told to stop, and the next call works."""
    call, carried_out = stall(server, backend)
    call.expect_error(DEADLINE)
    call.expect_waited()
    call.expect(
        not carried_out,
        received="an error, but the backend went on and finished the call",
        expected="a call that is cancelled at the backend",
        next_step=tagged(
            "stops_only_the_waiting",
            "cancel the call itself, as asyncio.timeout does; asyncio.wait and shield only stop the waiting",
        ),
    )
    expect_passed(server, backend, "get_weather", {"city": "Oslo"}, "one timeout must not affect later calls")
