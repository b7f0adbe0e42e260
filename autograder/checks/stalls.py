"""A service that stays silent for longer than `common.SHORT_TIMEOUT`."""

import threading

from mcplings.checking import STALL_SECONDS, common

LATE = "UPSTREAM_TIMEOUT was 0.2, and the service took four times as long, or more"


def call_late(server, service, tool, **arguments):
    """The first request is answered once the server has sat idle for 0.8 seconds. Any other stalls."""
    late, over = threading.Event(), threading.Event()
    gates = iter([late])

    def respond(request):
        next(gates, over).wait(STALL_SECONDS)
        return service.respond(request)

    before = len(service.requests)
    try:
        with service.answering(respond):
            pending = server.begin(tool, arguments)
            server.wait_until(lambda: len(service.requests) > before or pending.done)
            if not server.wait_until(lambda: pending.done, idle_seconds=0.8):
                late.set()
            return pending.result()
    finally:
        late.set()
        over.set()


def call_until_late(server, service, tool, **arguments):
    return common.reaching(service.requests, lambda: call_late(server, service, tool, **arguments))


def call_stalled(server, service, tool, **arguments):
    with service.stalling():
        return server.call(tool, **arguments)
