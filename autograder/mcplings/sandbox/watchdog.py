"""Measures all that an answer is using, and names the cap that it has passed."""

import os
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

import psutil

from mcplings.processes.deadline import patience
from mcplings.sandbox import caps
from mcplings.sandbox.layout import SCRATCH
from mcplings.verdict.report import CheckResult

LOOK_SECONDS = 0.05
EXEC_SECONDS = 0.3
"""Time enough for a new process to load its program, on a busy machine."""


class Watchdog:
    """Watches one answer. In the sandbox, every process but the worker and its helpers is the answer's."""

    def __init__(self, helpers: Collection[int], stop: Callable[[CheckResult], NoReturn]) -> None:
        self._ours = {os.getpid(), *helpers}
        self._stop = stop
        self._worker = psutil.Process()
        self._worker_bytes = self._worker.memory_info().rss
        self._cpu: dict[int, float] = {}
        self._end = time.monotonic() + caps.CLOCK_SECONDS * max(1, patience())
        self._looking = threading.Lock()

    @contextmanager
    def watching(self) -> Iterator[None]:
        done = threading.Event()

        def keep_looking() -> None:
            while not done.wait(LOOK_SECONDS):
                self.look()

        thread = threading.Thread(target=keep_looking, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def look(self) -> None:
        with self._looking:
            for name, cap, next_step in self._passed():
                parts = {
                    "Received": f"the program passed the cap on {name}, so it was stopped",
                    "Expected": f"at most {cap}",
                    "Next": next_step,
                }
                title = f"The program keeps within the cap on {name}"
                self._stop(CheckResult(f"cap_on_{name}", title, "failed", False, 1, parts, kind="cap"))

    def _passed(self) -> Iterator[tuple[str, str, str]]:
        pids = set(psutil.pids()) - self._ours
        if len(pids) > caps.PROCESSES:
            yield "processes", f"{caps.PROCESSES} processes at once", "look for a loop that starts processes"
        processes, threads, resident = [], 0, 0
        for pid in pids:
            with suppress(psutil.Error), (process := psutil.Process(pid)).oneshot():
                threads += process.num_threads()
                resident += process.memory_info().rss
                self._cpu[pid] = sum(process.cpu_times()[:2])
                processes.append(process)
        if threads > caps.THREADS:
            yield "threads", f"{caps.THREADS} threads at once", "look for a loop that starts threads"

        # What an answer sends to the checks and the stand-ins is held in the worker.
        room = caps.MEMORY_BYTES - max(0, self._worker.memory_info().rss - self._worker_bytes)
        if resident > room and _hold_more_than(room, processes):
            yield "memory", f"{caps.MEMORY_BYTES // caps.MB} MB", "look for a list or a string that grows without end"

        disk = os.statvfs(SCRATCH)
        if (disk.f_blocks - disk.f_bfree) * disk.f_frsize > caps.DISK_BYTES or disk.f_files - disk.f_ffree > caps.FILES:
            cap = f"{caps.DISK_BYTES // caps.MB} MB in {caps.FILES:,} files"
            yield "disk", cap, "look for a loop that writes files"

        if sum(self._cpu.values()) > caps.CPU_SECONDS * patience() or time.monotonic() > self._end:
            cap = f"{caps.CPU_SECONDS * patience():g} seconds of computing for all the checks, and no endless wait"
            yield "time", cap, "look for a loop that never ends, also in a thread or a child process"


def _hold_more_than(room: int, processes: list[psutil.Process]) -> bool:
    """Between vfork and exec, as in `subprocess.run`, a child seems to hold all of its parent's memory again."""
    shares = list(map(_share_of_memory, processes))
    if sum(shares) > room >= max(shares, default=0):
        time.sleep(EXEC_SECONDS)
        shares = list(map(_share_of_memory, processes))
    return sum(shares) > room


def _share_of_memory(process: psutil.Process) -> int:
    """Slower to read than the resident size, but it counts a page that forks share only once."""
    try:
        memory = process.memory_full_info()
    except psutil.Error:
        return 0
    return memory.pss + memory.swap
