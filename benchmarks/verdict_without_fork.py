"""A verdict in a notebook with the runner of Windows and macOS, after a pause for thought, against one cold start."""

import argparse
import os
import statistics
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
from jupyter_client.manager import start_new_kernel
from mcplings.course.catalog import Course
from mcplings.processes.deadline import POLL_SECONDS, Deadline
from mcplings.workspace import Workspace

sys.path.insert(0, str(Path(__file__).parent))
from verdict import COLD_SERVER, cold_start, verdict  # type: ignore[import-not-found]

MEDIAN, SLOWEST, MEGABYTES = 0.5, 3, 600
SETTLED_SECONDS = 1.0


def held() -> float:
    """Megabytes, in the grader's worker and all below it. Pages that processes share are counted for each."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if {"mcplings.grading.worker", "mcplings.runner.interpreter"} & set(process.cmdline()):
                total += process.memory_info().rss
    return total / 1e6


def think(kernel_pid: int) -> float:
    """Wait until the kernel and all below it are idle, and say how long they took. A longer pause changes nothing."""
    began, settled = time.monotonic(), Deadline(kernel_pid, SETTLED_SECONDS, cpu_seconds=600)
    while not settled.overrun():
        time.sleep(POLL_SECONDS)
    return time.monotonic() - began - SETTLED_SECONDS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", metavar="ID", nargs="*", help="by default, every exercise")
    options, course = parser.parse_args(), Course()
    colds, pauses, shares, most, peak, done = [], [], {}, 0.0, 0.0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not done.wait(1):
            peak = max(peak, held())

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        Workspace.create(Path(root))
        (server := Path(root, "server.py")).write_text(course.exercise(COLD_SERVER).solution, encoding="utf-8")
        cold_start(server)  # It may have to compile the libraries.
        manager, kernel = start_new_kernel(600, cwd=root, env=os.environ | {"MCPLINGS_RUNNER": "spawn"})
        threading.Thread(target=watch, daemon=True).start()
        try:
            kernel.execute_interactive("%load_ext mcplings")
            print("| exercise | ready | held | cold start | verdict | ratio |\n| --- | --- | --- | --- | --- | --- |")
            for exercise in list(map(course.exercise, options.ids)) or course.exercises:
                cell = f"%%exercise {exercise.id}\n{exercise.solution}"
                verdict(kernel, cell)
                pause, megabytes = think(manager.provisioner.pid), held()  # type: ignore[union-attr]
                cold = cold_start(server)  # Beside each verdict, so that both meet the same load.
                seconds = verdict(kernel, cell)
                colds.append(cold)
                pauses.append(pause)
                shares[exercise.id], most = seconds / cold, max(most, megabytes)
                figures = f"{pause:.1f} s | {megabytes:.0f} MB | {cold:.2f} s | {seconds:.2f} s | {seconds / cold:.2f}"
                print(f"| `{exercise.id}` | {figures} |", flush=True)
        finally:
            done.set()
            kernel.stop_channels()
            manager.shutdown_kernel()
    median, slowest = statistics.median(shares.values()), max(shares, key=shares.__getitem__)
    print(f"The median cold start takes {statistics.median(colds):.2f} s.")
    print(f"The spares are ready in a median of {statistics.median(pauses):.1f} s, and at most {max(pauses):.1f} s.")
    print(f"Median {median:.2f} (target {MEDIAN}). Slowest {shares[slowest]:.2f}, {slowest} (target {SLOWEST}).")
    print(f"At most {most:.0f} MB are held in a pause (target {MEGABYTES}), and {peak:.0f} MB at any time.")
    return int(median > MEDIAN or shares[slowest] > SLOWEST or most > MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
