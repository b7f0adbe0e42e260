"""A verdict in a notebook with the runner of Windows and macOS, after a pause for thought, against one cold start.

python benchmarks/verdict_without_fork.py [EXERCISE...]      # by default all, in about 15 s each
"""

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
from mcplings.workspace import Workspace

sys.path.insert(0, str(Path(__file__).parent))
from verdict import COLD_SERVER, cold_start, verdict  # type: ignore[import-not-found]

THINKING_SECONDS = 10
MEDIAN, SLOWEST, MEGABYTES = 0.5, 3, 600


def held() -> float:
    """Megabytes, in the grader's worker and all below it. Pages that processes share are counted for each."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if "ipykernel_launcher" not in process.cmdline():
                total += process.memory_info().rss
    return total / 1e6


def main(names: list[str]) -> int:
    course, rows, peak = Course(), [], 0.0
    exercises = list(map(course.exercise, names)) or course.exercises
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        Workspace.create(Path(root))
        (server := Path(root, "server.py")).write_text(course.exercise(COLD_SERVER).solution, encoding="utf-8")

        def cold() -> float:
            return float(cold_start(server))

        def watch() -> None:
            nonlocal peak
            while not done.wait(1):
                peak = max(peak, held())

        cold()  # It may have had to compile the libraries.
        colds, done = [cold() for _ in range(3)], threading.Event()
        manager, kernel = start_new_kernel(600, cwd=root, env=os.environ | {"MCPLINGS_RUNNER": "spawn"})
        threading.Thread(target=watch, daemon=True).start()
        try:
            kernel.execute_interactive("%load_ext mcplings")
            print("| exercise | verdict | held in the pause |\n| --- | --- | --- |")
            for exercise in exercises:
                cell = f"%%exercise {exercise.id}\n{exercise.solution}"
                verdict(kernel, cell)
                time.sleep(THINKING_SECONDS)
                megabytes, seconds = held(), verdict(kernel, cell)
                rows.append((seconds, megabytes))
                print(f"| `{exercise.id}` | {seconds:.2f} s | {megabytes:.0f} MB |", flush=True)
        finally:
            done.set()
            kernel.stop_channels()
            manager.shutdown_kernel()
        one = statistics.median(colds + [cold() for _ in range(2)])
    shares, most = [seconds / one for seconds, _ in rows], max(megabytes for _, megabytes in rows)
    median = statistics.median(shares)
    print(f"A cold start takes {one:.2f} s. The median verdict takes {median:.2f} of that (target {MEDIAN}),")
    print(f"and the slowest {max(shares):.2f} (target {SLOWEST}).")
    print(f"At most {most:.0f} MB are held in a pause (target {MEGABYTES}), and {peak:.0f} MB at any time.")
    return int(median > MEDIAN or max(shares) > SLOWEST or most > MEGABYTES)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
