"""`mcplings check --watch`."""

import json
import os
import subprocess
import sys

from mcplings.processes.cleanup import kill_family
from support import mcplings, wait_for


def test_each_save_is_graded_however_the_editor_saves(workspace, tmp_path):
    exercise, log = workspace.course.exercise("calculate_sum"), tmp_path / "log"
    answer = workspace.answer_path(exercise.id)
    command = [sys.executable, "-m", "mcplings", "check", exercise.id, "--watch", "--json"]

    def line(number):
        return wait_for(lambda: log.read_text(encoding="utf-8").split("\n")[:-1][number - 1 :])[0]

    def save_by_rename(data):
        answer.with_suffix(".swap").write_bytes(data)
        os.replace(answer.with_suffix(".swap"), answer)

    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as watcher:
        try:
            assert not json.loads(line(1))["passed"]
            save_by_rename(exercise.solution.encode())
            assert json.loads(line(2))["passed"]
            save_by_rename(exercise.solution.encode("utf-16"))
            assert "not UTF-8" in line(3)
            answer.rename(answer.with_suffix(".py~"))
            answer.write_bytes(b"def (\n")
            assert json.loads(line(4))["checks"][0]["line"] == 1
            answer.write_bytes(exercise.solution.encode())
            assert json.loads(line(5))["passed"]
        finally:
            kill_family(watcher.pid)
    graded = [attempt.source for attempt in workspace.progress.attempts()]
    assert graded == [exercise.starter, exercise.solution, "def (\n", exercise.solution]


def test_a_file_that_is_not_there_is_wrong_use(workspace):
    result = mcplings("check", "weather", "nowhere/mine.py", "--watch")
    assert result.returncode == 2 and "Cannot read" in result.stderr
