"""A service that stays silent for longer than `common.SHORT_TIMEOUT`."""

import threading

from fallbacks import after_a_success
from mcplings.checking import common, faults

LATE = "UPSTREAM_TIMEOUT was 0.2, and the service took four times as long, or more"
JUST_LATE = "UPSTREAM_TIMEOUT was 0.2, and the service was silent for a little longer than that"


def call_held(server, service, tool, idle_seconds=0.8, stall=faults.STALLS[0], /, **arguments):
    """The first request is answered once the server has sat idle that long. Any other stalls."""
    late, over = threading.Event(), threading.Event()
    gates = iter([late])
    before = len(service.requests)
    try:
        with service.answering(lambda request: stall.reply(service, request, next(gates, over))):
            pending = server.begin(tool, arguments)
            server.wait_until(lambda: len(service.requests) > before or pending.done)
            if not server.wait_until(lambda: pending.done, idle_seconds):
                late.set()
            return pending.result()
    finally:
        late.set()
        over.set()


def call_until_late(server, service, tool, *how, **arguments):
    return common.reaching(service.requests, lambda: call_held(server, service, tool, *how, **arguments))


def call_just_late(server, service, tool, new_arguments, stall=faults.STALLS[0], repeat=True):
    """The reply comes after the limit, but before twice the limit. With `repeat`, the same call has just worked.

    A timer can fire late once, so a success counts only the third time."""

    def send(*given, **arguments):
        return call_until_late(*given, 0.22, stall, **arguments)

    for _ in range(3):
        service.requests.clear()
        if repeat:
            call = after_a_success(server, service, tool, new_arguments, send)
        else:
            call = send(server, service, tool, **new_arguments())
        if call.is_error:
            break
    return call.given(JUST_LATE + (", halfway through its reply" if stall == faults.STALLS[1] else ""))


def call_stalled(server, service, tool, **arguments):
    with service.stalling():
        return server.call(tool, **arguments)
