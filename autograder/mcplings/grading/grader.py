"""The engine's one entrance. The cell magic, the command line and nbgrader all grade through it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from mcplings.base.errors import GraderFault, UsageError
from mcplings.course.answers import MAX_ANSWER_BYTES
from mcplings.course.catalog import Exercise
from mcplings.grading.packed import Packed
from mcplings.processes.cleanup import kill_family
from mcplings.verdict.report import CheckResult, Report, new_seed

STOP_SECONDS = 10
ARCHIVES_KEPT = 8
"""With a family, each student has checks of their own, and the sandbox holds them in memory."""
NOT_INHERITED = ("PYTEST_", "PYTHONOPTIMIZE")  # With the second, no `assert` in a check could fail.


class Grader:
    """Keeps a worker warm between answers. It grades one answer at a time."""

    WORKER = "mcplings.grading.worker"

    def __init__(self, env: Mapping[str, str] | None = None) -> None:
        """`env` adds to the worker's environment, as in {"MCPLINGS_RUNNER": "spawn"}."""
        self._env = dict(env or {})
        self._worker: subprocess.Popen[bytes] | None = None
        self._scratch = ""
        self._turn = threading.Lock()
        self._sent: list[str] = []
        """The digests of the packed checks that this worker has, with the latest used last."""

    def warm_up(self) -> subprocess.Popen[bytes]:
        """Start the worker if it is not running. This returns at once."""
        if self._worker is None or self._worker.poll() is not None:
            self.close()
            self._worker = self._start()
        return self._worker

    def _start(self) -> subprocess.Popen[bytes]:
        self._scratch = tempfile.mkdtemp(prefix="mcplings-")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)}
        return subprocess.Popen(
            [sys.executable, "-P", "-m", self.WORKER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self._scratch,
            env=inherited | {"TMPDIR": self._scratch, "PYTHONUTF8": "1"} | self._env,
            start_new_session=True,  # An interrupt is ours to handle: Jupyter sends it to the whole group.
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # The same, on Windows.
        )

    def grade(
        self, exercise: Exercise, source: str, seed: int | None = None, visible_only: bool = False, only: str = ""
    ) -> Report:
        """`only` names one check, to run with those that it waits for. That is for a proof: its score means nothing."""
        if len(source.encode(errors="replace")) > MAX_ANSWER_BYTES:
            raise UsageError(f"The answer to {exercise.id} is over the limit of {MAX_ANSWER_BYTES:,} bytes.")
        seed = new_seed() if seed is None else seed
        options = ["--visible"] * visible_only + [f"--only={only}"] * bool(only)
        with self._turn:
            results = self._run(self._checks_of(exercise), source, seed, options)
        return Report(exercise.id, exercise.points, seed, results)

    def replay(self, exercise: Exercise, source: str, seed: int, replay: dict[str, Any]) -> dict[str, Any]:
        """See checking/replay.py. A button asks for this, from a thread of its own."""
        request = {"checks": list(map(str, exercise.checks)), "source": source, "seed": seed, "replay": replay}
        with self._turn:
            return dict(self._ask(self.warm_up(), request)["outcome"])

    def _checks_of(self, exercise: Exercise) -> list[Path] | Packed:
        return exercise.checks

    def run(
        self, checks: list[Path] | Packed, source: str, seed: int, visible_only: bool = False
    ) -> tuple[CheckResult, ...]:
        """Run checks without their course, for a verdict that is to be stored."""
        return tuple(replace(each, replay={}) for each in self._run(checks, source, seed, ["--visible"] * visible_only))

    def _run(self, checks: list[Path] | Packed, source: str, seed: int, options: list[str]) -> tuple[CheckResult, ...]:
        """The options are those of checking/plugin.py."""
        worker = self.warm_up()
        request: dict[str, Any] = {"source": source, "seed": seed, "options": options}
        if isinstance(checks, Packed):
            if checks.digest not in self._sent:
                request["archive"] = checks.archive
            self._sent = [*(each for each in self._sent if each != checks.digest), checks.digest][-ARCHIVES_KEPT:]
            request |= {"checks": checks.names, "digest": checks.digest, "keep": self._sent}
        else:
            request["checks"] = list(map(str, checks))
        return tuple(CheckResult(**each) for each in self._ask(worker, request)["checks"])

    def _ask(self, worker: subprocess.Popen[bytes], request: dict[str, Any]) -> dict[str, Any]:
        try:
            assert worker.stdin and worker.stdout
            with suppress(OSError):  # A worker that could not start has left its reason on stdout.
                worker.stdin.write(json.dumps(request).encode() + b"\n")
                worker.stdin.flush()
            try:
                reply: dict[str, Any] = json.loads(worker.stdout.readline())
            except ValueError:
                raise GraderFault("its worker stopped") from None
            if "usage" in reply:
                raise UsageError(reply["usage"])
            if "fault" in reply:
                raise GraderFault(reply["fault"])
            if "last" in reply:
                self.close()
            return reply
        except BaseException:
            self.close()
            raise

    def interrupt(self) -> None:
        """From another thread: make the grading in hand end with a fault."""
        if (worker := self._worker) and worker.stdin:
            with suppress(OSError, ValueError):
                worker.stdin.write(b"\n")  # A blank line ends the worker, as the end of its stdin does.
                worker.stdin.flush()

    def close(self) -> None:
        """End the worker and all that it started. The next `grade` starts another."""
        worker, self._worker = self._worker, None
        self._sent.clear()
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
