"""Leaving no process behind."""

import ctypes
import os
import signal
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import psutil

from mcplings.processes.job import end_descendants_with_us

PR_SET_CHILD_SUBREAPER = 36


def family(pid: int) -> list[psutil.Process]:
    """A process and its descendants, or nothing if it has gone."""
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)] if _may_have_children(pid) else [process]
    except psutil.Error:
        return []


def _may_have_children(pid: int, besides: Collection[int] = ()) -> bool:
    """To find children, psutil reads about every process of the machine. Linux can tell at once that there are none."""
    if sys.platform != "linux":
        return True
    try:
        lists = [Path(f"/proc/{pid}/task/{task}/children").read_bytes() for task in os.listdir(f"/proc/{pid}/task")]
    except OSError:
        return True
    return any(int(child) not in besides for each in lists for child in each.split())


def kill_family(pid: int) -> None:
    """End a process that we started in a session of its own, and all that it started."""
    for process in family(pid):
        with suppress(psutil.Error):
            process.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


def adopt_orphans() -> None:
    """Become the parent of any descendant that outlives its own, so that `sweep` finds it, on Linux.

    On Windows, such a one ends when we do."""
    end_descendants_with_us()
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def sweep(keep: Collection[int] = ()) -> None:
    """End and reap every child of this process that is not in `keep`."""
    if not _may_have_children(os.getpid(), besides=keep):
        return
    while strays := [child for child in psutil.Process().children() if child.pid not in keep]:
        for stray in strays:
            kill_family(stray.pid)
        if psutil.wait_procs(strays, timeout=5)[1]:
            return
