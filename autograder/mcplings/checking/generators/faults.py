"""The ways in which an HTTP service fails, at each stage of its reply.

with fault.at(wttr):
    server.call("get_weather", city=city).given(f"the service {fault}").expect_error()
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from random import Random
from typing import Literal

from mcplings.standins.base import STALL_SECONDS, Reply, Request, StandIn

CLIENT_ERRORS = (400, 401, 402, 403, 404, 405, 408, 409, 410, 413, 418, 422, 429, 451, 499)
SERVER_ERRORS = (500, 501, 502, 503, 504, 505, 507, 511, 520, 522, 529, 599)
ERRORS = (*SERVER_ERRORS, *CLIENT_ERRORS)
REDIRECTS = (301, 302, 303, 307, 308)

Body = Literal["error", "page", "empty", "good", "half", "complaint"]
Stage = Literal["", "drops first", "drops midway", "resets", "stalls first", "stalls midway"]
BODIES = {
    "error": "",
    "page": " with a web page",
    "empty": " with an empty body",
    "good": " with a body that looks like a good one",
    "half": " with JSON that stops halfway",
    "complaint": " with an error object in place of its data",
}
STAGES = {
    "drops first": "dropped the connection",
    "drops midway": "dropped the connection halfway through its reply",
    "resets": "reset the connection",
    "stalls first": "took too long to answer",
    "stalls midway": "began its reply, and took too long to finish it",
}
PAGE = "<!DOCTYPE html><html><body><h1>Something went wrong</h1></body></html>"


@dataclass(frozen=True)
class Fault:
    status: int = 200
    body: Body = "error"
    stage: Stage = ""

    def __str__(self) -> str:
        """It follows "the service"."""
        return STAGES[self.stage] if self.stage else f"answered {self.status}{BODIES[self.body]}"

    @contextmanager
    def at(self, service: StandIn) -> Iterator[None]:
        """Every request in the block meets this fault."""
        over = threading.Event()
        try:
            with service.answering(lambda request: self.reply(service, request, over)):
                yield
        finally:
            over.set()

    def reply(self, service: StandIn, request: Request, over: threading.Event | None = None) -> Reply:
        """For one request: `service.script(functools.partial(fault.reply, service))`. Setting `over` ends a stall."""
        over = over or threading.Event()
        if self.stage == "drops first":
            return service.hang_up(request)
        if self.stage == "resets":
            raise ConnectionResetError
        if self.stage == "stalls first":
            over.wait(STALL_SECONDS)
            return service.respond(request)
        if self.stage:
            good = service.respond(request)
            half, headers = len(good.body) // 2, {**good.headers, "Content-Length": str(len(good.body))}
            rest = _late(good.body[half:], over) if self.stage == "stalls midway" else ()
            return Reply(good.status, good.body[:half], headers, rest)
        if self.body == "error":
            return service.error(self.status)
        if self.body == "complaint":
            return Reply.json({"error": "The data source is down"}, self.status)
        if self.body in ("page", "empty"):
            return Reply.text(PAGE if self.body == "page" else "", self.status, "text/html")
        good = service.respond(request)
        return replace(good, status=self.status, body=good.body[: len(good.body) // 2 if self.body == "half" else None])


def _late(data: bytes, over: threading.Event) -> Iterator[bytes]:
    over.wait(STALL_SECONDS)
    yield data


DROPS = (Fault(stage="drops first"), Fault(stage="drops midway"), Fault(stage="resets"))
STALLS = (Fault(stage="stalls first"), Fault(stage="stalls midway"))
"""For a server that was started with `common.SHORT_TIMEOUT`. Each costs that long."""
NOT_JSON = (Fault(200, "page"), Fault(200, "empty"), Fault(200, "half"))
NO_DATA = Fault(200, "complaint")


def status(rng: Random, among: Sequence[int] = ERRORS) -> Fault:
    """One of these statuses, with any body: a proxy in front of a service has error pages of its own."""
    bodies: list[Body] = ["error", "page", "empty", "good"]
    return Fault(rng.choice(among), rng.choice(bodies))


def failure(rng: Random) -> Fault:
    """An error status, or a dropped connection."""
    return rng.choice(DROPS) if rng.randint(0, 4) == 4 else status(rng)
