"""How long a warm notebook takes to show a verdict, against starting the same server cold for one call.

python benchmarks/verdict.py [ROUNDS]
"""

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
from mcplings.runner.launcher import base_environment
from mcplings.runner.process import Process
from mcplings.standins import Services
from mcplings.workspace import Workspace

# exercise: the call that the cold server answers, and the most that the verdict may take, as a share of that
CASES = {
    "calculate_sum": ({"name": "calculate_sum", "arguments": {"a": 2, "b": 3}}, 0.25),
    "weather": ({"name": "get_weather", "arguments": {"city": "Mumbai"}}, 1.0),
}


def cold_start(path: Path, call: dict[str, Any], env: dict[str, str]) -> float:
    """From launching `python FILE` to the reply to its first request, with no handshake and no banner."""
    began = time.perf_counter()
    process = Process(spawn([sys.executable, str(path)], path.parent, base_environment() | env))
    reply = StdioSession(process).request("tools/call", call)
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


def main(rounds: int = 11) -> None:
    with tempfile.TemporaryDirectory() as root, Services() as services:
        workspace = Workspace.create(Path(root))
        manager, kernel = start_new_kernel(cwd=root)
        try:
            kernel.execute_interactive("%load_ext mcplings")
            print("| exercise | verdict | cold start | ratio | target |\n| --- | --- | --- | --- | --- |")
            for name, (call, target) in CASES.items():
                cell = f"%%exercise {name}\n{Course().exercise(name).solution}"
                verdict(kernel, cell)
                path = workspace.answer_path(name)
                pairs = [(verdict(kernel, cell), cold_start(path, call, services.env)) for _ in range(rounds)]
                warm, cold = (statistics.median(times) for times in zip(*pairs, strict=True))
                print(f"| `{name}` | {warm * 1000:.0f} ms | {cold * 1000:.0f} ms | {warm / cold:.2f} | {target} |")
        finally:
            kernel.stop_channels()
            manager.shutdown_kernel()
    print(f"Medians of {rounds} alternating rounds; {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
