"""The Grader whose worker is in the sandbox. No course is mounted there: the checks travel with the request."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from mcplings.course.catalog import Exercise
from mcplings.grading.grader import Grader
from mcplings.grading.packed import Packed, pack
from mcplings.sandbox import view


class SandboxedGrader(Grader):
    def __init__(self, hide: Sequence[Path] = ()) -> None:
        """`hide` matters only for a folder that lies among Python's or the system's own. All others are out of view."""
        super().__init__()
        self._command = view.command(view.find_bubblewrap(), hide, "mcplings.sandbox.worker")

    def _start(self) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        with tempfile.TemporaryFile() as errors:
            worker = subprocess.Popen(
                self._command, stdin=pipe, stdout=pipe, stderr=errors, env=view.environment(), start_new_session=True
            )
            assert worker.stdout
            if not worker.stdout.readline():
                worker.communicate()
                errors.seek(0)
                raise view.unavailable(errors.read().decode(errors="replace").strip().rpartition("\n")[2].rstrip("."))
        return worker

    def _checks_of(self, exercise: Exercise) -> Packed:
        return pack(exercise.checks)
