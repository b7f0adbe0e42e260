"""A service that stays silent for longer than `common.SHORT_TIMEOUT`."""

import threading

from fallbacks import after_a_success
from mcplings.checking import common, faults

LATE = "UPSTREAM_TIMEOUT was 0.2, and the service took four times as long, or more"
JUST_LATE = "UPSTREAM_TIMEOUT was 0.2, and the service was silent for a little longer than that"
MOST_HELD = 5


def call_held(server, service, tool, idle_seconds=0.8, stall=faults.STALLS[0], /, **arguments):
    """Each request, a retry too, is answered once the server has sat idle that long. Any past MOST_HELD stalls."""
    gates = []

    def respond(request):
        gates.append(gate := threading.Event())
        return stall.reply(service, request, gate)

    try:
        with service.answering(respond):
            pending = server.begin(tool, arguments)
            for held in range(MOST_HELD):
                if not server.wait_until(lambda held=held: gates[held:] or pending.done) or pending.done:
                    break
                if not server.wait_until(lambda held=held: gates[held + 1 :] or pending.done, idle_seconds):
                    gates[held].set()
            return pending.result()
    finally:
        for gate in gates:
            gate.set()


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
