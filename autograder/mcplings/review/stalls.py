"""Whether a server leaves other requests unanswered while one of them waits. Only Linux shows enough to tell.

A late reply proves nothing on a busy machine. A server that has our request, and sleeps on with every thread, does:
a thread that is only waiting for its turn is not asleep. Our own threads on its pipes must sleep too, or the request
or its reply could still be with them.
"""

import time
from collections.abc import Callable

import psutil

from mcplings.client.stdio import StdioSession
from mcplings.processes.cleanup import family
from mcplings.processes.pipes import Pipes, Trouble

POLL_SECONDS = 0.02
UNBROKEN_SECONDS = 0.1
"""A shorter sleep does no harm, and we would see it only by luck."""
PING_SECONDS = 0.25
"""Between pings, which a server's rate limit may count."""

Sleep = dict[int, int]
"""For each thread, how often it has left the processor."""


class Watch:
    """Over one request. A request that never waits gets no ping."""

    def __init__(self, session: StdioSession[Pipes], seconds: float) -> None:
        self._session, self._seconds = session, seconds
        self._ping: int | None = None
        self._next_ping = 0.0
        self._next_look = time.monotonic() + POLL_SECONDS
        self._sleep: Sleep | None = None
        self._since = 0.0
        self._slept_on_ping = False

    def wait_for(self, request: int) -> Trouble | None:
        def done() -> bool:
            if not self._session.has_reply(request) and not self._slept_on_ping:
                self._look(request)
            return self._session.has_reply(request)

        return self._wait(done)

    def stalled(self) -> bool:
        """Ask once the request has its reply. A server that ignores pings, or always delays them, was not stalled."""
        if not self._slept_on_ping or self._ping is None:
            return False
        pings, self._sleep = (self._ping, self._send_ping()), None

        def answered() -> bool:
            return all(map(self._session.has_reply, pings))

        self._wait(lambda: answered() or self._sleeps_on())
        return answered()

    def _look(self, request: int) -> None:
        if self._ping is not None and not self._session.has_reply(self._ping):
            self._slept_on_ping = self._sleeps_on() and not any(map(self._session.has_reply, (self._ping, request)))
        elif time.monotonic() >= max(self._next_ping, self._next_look) and self._asleep():
            self._ping, self._sleep = self._send_ping(), None
            self._next_ping = time.monotonic() + PING_SECONDS

    def _sleeps_on(self) -> bool:
        """Whether no thread has run since an earlier look."""
        before, sleep = time.monotonic(), self._asleep()
        if sleep is None or sleep != self._sleep:
            self._sleep, self._since = sleep, time.monotonic()
        return sleep is not None and before - self._since >= UNBROKEN_SECONDS

    def _asleep(self) -> Sleep | None:
        pipes, sleep = self._session.process, {}
        try:
            theirs = [thread.id for process in family(pipes.pid) for thread in process.threads()]
            for thread in map(psutil.Process, [*theirs, *pipes.thread_ids]):
                if thread.status() != psutil.STATUS_SLEEPING:
                    return None
                sleep[thread.pid] = sum(thread.num_ctx_switches())
        except (psutil.Error, OSError):
            return None
        return sleep if theirs else None

    def _send_ping(self) -> int:
        return self._session.send("ping" if self._session.mode == "legacy" else "server/discover")

    def _wait(self, done: Callable[[], bool]) -> Trouble | None:
        return self._session.process.wait_until(done, self._seconds, POLL_SECONDS, self._seconds)
