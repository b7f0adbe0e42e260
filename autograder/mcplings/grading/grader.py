"""The engine's one entrance. The cell magic, the command line and nbgrader all grade through it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Self

from mcplings.course.answers import MAX_ANSWER_BYTES
from mcplings.course.catalog import Exercise
from mcplings.errors import GraderFault, UsageError
from mcplings.grading.report import CheckResult, Report, new_seed
from mcplings.runner.cleanup import kill_family

STOP_SECONDS = 10


class Grader:
    """Keeps a worker warm between answers. It grades one answer at a time."""

    def __init__(self, env: Mapping[str, str] | None = None) -> None:
        """`env` adds to the worker's environment, as in {"MCPLINGS_RUNNER": "spawn"}."""
        self._env = dict(env or {})
        self._worker: subprocess.Popen[bytes] | None = None
        self._scratch = ""

    def warm_up(self) -> subprocess.Popen[bytes]:
        """Start the worker if it is not running. This returns at once."""
        if self._worker is None or self._worker.poll() is not None:
            self.close()
            self._scratch = tempfile.mkdtemp(prefix="mcplings-")
            inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
            self._worker = subprocess.Popen(
                [sys.executable, "-P", "-m", "mcplings.grading.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=self._scratch,
                env=inherited | {"TMPDIR": self._scratch, "PYTHONUTF8": "1"} | self._env,
                start_new_session=True,  # An interrupt is ours to handle: Jupyter sends it to the whole group.
            )
        return self._worker

    def grade(self, exercise: Exercise, source: str, seed: int | None = None, visible_only: bool = False) -> Report:
        if len(source.encode(errors="replace")) > MAX_ANSWER_BYTES:
            raise UsageError(f"The answer to {exercise.id} is over the limit of {MAX_ANSWER_BYTES:,} bytes.")
        seed = new_seed() if seed is None else seed
        checks = [str(path) for path in exercise.checks]
        reply = self._ask({"checks": checks, "source": source, "seed": seed, "visible_only": visible_only})
        return Report(exercise.id, exercise.points, seed, tuple(CheckResult(**each) for each in reply["checks"]))

    def _ask(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            worker = self.warm_up()
            assert worker.stdin and worker.stdout
            with suppress(OSError):  # A worker that could not start has left its reason on stdout.
                worker.stdin.write(json.dumps(request).encode() + b"\n")
                worker.stdin.flush()
            reply: dict[str, Any] = json.loads(worker.stdout.readline() or '{"fault": "its worker stopped"}')
            if "usage" in reply:
                raise UsageError(reply["usage"])
            if "fault" in reply:
                raise GraderFault(reply["fault"])
            return reply
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """End the worker and all that it started. The next `grade` starts another."""
        worker, self._worker = self._worker, None
        if worker is None:
            return
        try:
            worker.communicate(timeout=STOP_SECONDS)
        except (subprocess.TimeoutExpired, KeyboardInterrupt):
            kill_family(worker.pid)
            worker.wait()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def __enter__(self) -> Self:
        self.warm_up()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
