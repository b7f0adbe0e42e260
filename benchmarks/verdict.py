"""How long a warm notebook takes to show a verdict, against starting a server cold for one call."""

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from jupyter_client.manager import start_new_kernel
from mcplings.client.stdio import StdioSession
from mcplings.course.catalog import Course
from mcplings.processes.child import spawn
from mcplings.runner.process import Process
from mcplings.runner.program import base_environment
from mcplings.workspace import Workspace

COLD_SERVER = "calculate_sum"
COLD_CALL = {"name": "calculate_sum", "arguments": {"a": 2, "b": 3}}
MEDIAN_TARGET, SLOWEST_TARGET = 0.3, 1.5


def cold_start(path: Path) -> float:
    """From launching `python FILE` to the reply to its first request, with no handshake and no banner."""
    began = time.perf_counter()
    process = Process(spawn([sys.executable, str(path)], path.parent, base_environment()))
    reply = StdioSession(process).request("tools/call", COLD_CALL)
    seconds = time.perf_counter() - began
    process.stop()
    if reply["result"]["isError"]:
        raise SystemExit(f"the cold server failed: {reply}")
    return seconds


def verdict(kernel: Any, cell: str) -> float:
    """From sending the cell to the kernel being idle again: saved, graded, recorded and shown."""
    messages: list[dict[str, Any]] = []
    began = time.perf_counter()
    kernel.execute_interactive(cell, output_hook=messages.append)
    seconds = time.perf_counter() - began
    if ": passed, " not in str(messages):
        raise SystemExit(f"the answer did not pass: {messages}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", metavar="ID", nargs="*", help="by default, every exercise")
    parser.add_argument("--rounds", type=int, default=3)
    options, course = parser.parse_args(), Course()
    exercises = [course.exercise(name) for name in options.ids] or course.exercises
    ratios = {}
    with tempfile.TemporaryDirectory() as root:
        Workspace.create(Path(root))
        server = Path(root, "cold.py")
        server.write_text(course.exercise(COLD_SERVER).solution, encoding="utf-8")
        manager, kernel = start_new_kernel(cwd=root)
        try:
            kernel.execute_interactive("%load_ext mcplings")
            print("| exercise | verdict | cold start | ratio |\n| --- | --- | --- | --- |")
            for exercise in exercises:
                cell = f"%%exercise {exercise.id}\n{exercise.solution}"
                verdict(kernel, cell)
                # In pairs, since a shared machine's speed can halve from one minute to the next.
                pairs = [(verdict(kernel, cell), cold_start(server)) for _ in range(options.rounds)]
                warm, cold = sorted(pairs, key=lambda pair: pair[0] / pair[1])[len(pairs) // 2]
                ratios[exercise.id] = warm / cold
                print(
                    f"| `{exercise.id}` | {warm * 1000:.0f} ms | {cold * 1000:.0f} ms | {warm / cold:.2f} |", flush=True
                )
        finally:
            kernel.stop_channels()
            manager.shutdown_kernel()
    median, slowest = statistics.median(ratios.values()), max(ratios, key=ratios.__getitem__)
    print(f"Median {median:.3f} (target {MEDIAN_TARGET}).", end=" ")
    print(f"Slowest {ratios[slowest]:.2f}, {slowest} (target {SLOWEST_TARGET}).")
    print(f"Each is the median of {options.rounds} pairs; {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}.")
    sys.exit(not options.ids and (median > MEDIAN_TARGET or ratios[slowest] > SLOWEST_TARGET))


if __name__ == "__main__":
    main()
