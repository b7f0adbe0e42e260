"""Holds a stand-in's replies until a check lets them go, which shows what overlaps with no stopwatch."""

import threading
from contextlib import contextmanager

# Once a request has arrived, the others of a right answer are only waiting for the processor, which is not idling.
BRIEFLY = 0.5


@contextmanager
def holding(wttr, cities):
    """Gives an event for each city. A request about that city is answered once its event is set."""
    gates = {city: threading.Event() for city in cities}

    def responder(request):
        if gate := gates.get(wttr.city_of(request)):
            gate.wait()
        return wttr.respond(request)

    try:
        with wttr.answering(responder):
            yield gates
    finally:
        for gate in gates.values():
            gate.set()


def asked(wttr):
    """The cities that the service has been asked about, in order."""
    return [wttr.city_of(request) for request in wttr.requests]
