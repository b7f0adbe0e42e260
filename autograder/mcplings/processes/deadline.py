"""Decides when to stop waiting for a program, by what it has been doing and not by the clock.

A process that is waiting its turn on a busy machine is neither computing nor idle, so load costs it nothing.
"""

import math
import os
import time
from collections import deque
from contextlib import suppress
from typing import Literal

import psutil

from mcplings.base.errors import UsageError
from mcplings.processes.cleanup import family

CPU_SECONDS = 10.0
IDLE_SECONDS = 12.0
CLOCK_SECONDS = 180.0
POLL_SECONDS = 0.1
IDLE_SHARE = 0.2
STILL_SHARE = 0.02
STILL_SECONDS = 1.0
THREAD_STATES = psutil.LINUX
"""Whether the system tells a thread that wants the processor from one that is asleep."""

Overrun = Literal["busy", "idle"]


def patience() -> float:
    """MCPLINGS_PATIENCE multiplies the limits, for an author whose checks ask for much computing."""
    text = os.environ.get("MCPLINGS_PATIENCE") or "1"
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise UsageError(f"MCPLINGS_PATIENCE is {text!r}; it must be a number above 0, such as 2.")


class Deadline:
    def __init__(self, pid: int, idle_seconds: float | None = None, cpu_seconds: float | None = None) -> None:
        self._pid = pid
        self._limits = cpu_seconds or CPU_SECONDS * patience(), idle_seconds or IDLE_SECONDS * patience()
        # The first sample only starts the count, so a short wait that is sampled seldom takes twice its time.
        self.interval = min(POLL_SECONDS, self._limits[1] / 4) if THREAD_STATES else POLL_SECONDS
        self._last_poll = time.monotonic()
        self._end = self._last_poll + max(CLOCK_SECONDS * max(1, patience()), cpu_seconds or 0)
        self._cpu: dict[int, float] | None = None
        self._unused = 0.0
        self._recent: deque[tuple[float, float]] = deque()
        """The length of each of the last intervals, and the computing in it."""
        self.renew()

    def renew(self) -> None:
        """What it has done so far is not held against it. Only the clock runs on."""
        self._cpu_left, self._idle_left = self._limits

    def overrun(self) -> Overrun | None:
        now = time.monotonic()
        elapsed = now - self._last_poll
        if elapsed < self.interval:
            return None
        self._last_poll = now
        cpu, runnable = self._sample()
        unused = 0.0 if THREAD_STATES else psutil.cpu_times().idle
        if self._cpu is not None:
            used = sum(max(0, seconds - self._cpu.get(key, 0)) for key, seconds in cpu.items())
            self._cpu_left -= used
            if not THREAD_STATES:
                runnable = self._may_be_starved(elapsed, used, unused - self._unused)
            if not runnable and used < IDLE_SHARE * elapsed:
                # If we were the ones kept waiting, we did not see what the program did meanwhile.
                self._idle_left -= min(elapsed, 2 * self.interval)
        self._cpu, self._unused = cpu, unused
        if self._cpu_left <= 0:
            return "busy"
        return "idle" if self._idle_left <= 0 or now > self._end else None

    def _may_be_starved(self, elapsed: float, used: float, unused: float) -> bool:
        """Not if a processor was free. If none was, a program that wants one still gets a turn now and then."""
        self._recent.append((elapsed, used))
        while sum(length for length, _ in self._recent) - self._recent[0][0] >= STILL_SECONDS:
            self._recent.popleft()
        span, computed = map(sum, zip(*self._recent, strict=True))
        return unused < elapsed / 2 and (span < STILL_SECONDS or computed > STILL_SHARE * span)

    def _sample(self) -> tuple[dict[int, float], bool]:
        cpu: dict[int, float] = {}
        runnable = False
        for process in family(self._pid):
            with suppress(psutil.Error):
                if psutil.WINDOWS:  # By thread, since Wine gives our own times for any process.
                    cpu |= {thread.id: thread.user_time + thread.system_time for thread in process.threads()}
                    continue
                times = process.cpu_times()
                cpu[process.pid] = times.user + times.system
                if THREAD_STATES:
                    states = {psutil.Process(thread.id).status() for thread in process.threads()}
                    runnable |= bool(states & {psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP})
        return cpu, runnable
