"""The whole tool, in folders whose names other programs would read as syntax."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from classroom.school import run
from mcplings.course.catalog import SEED_FILE, Course
from mcplings.grading.grader import Grader
from support import mcplings, need_program
from support.submissions import answer, copy_lesson, hand_in

ODD = "Tom's [lớp học] 100% %s %41 #1 $HOME {x} a=b;c" + (' "hai" a::b *?' if sys.platform != "win32" else "")


@pytest.fixture
def odd(tmp_path, monkeypatch):
    """It holds the home folder and the temporary one too."""
    for name in ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "XDG_CONFIG_HOME", "JUPYTER_DATA_DIR"):
        (folder := tmp_path / ODD / name).mkdir(parents=True)
        monkeypatch.setenv(name, str(folder))
    return tmp_path / ODD


@pytest.mark.sweep
def test_a_learner(odd, course):
    workspace, exercise = odd / ODD, course.exercise("calculate_sum")
    run(odd, "start", workspace, "--no-lab")
    program = workspace / f"{ODD}.py"
    program.write_text(exercise.solution, encoding="utf-8")
    assert "passed, 10 of 10" in run(workspace, "check", exercise.id, program)
    assert json.loads(run(workspace, "progress", "--json"))["passed"] == [exercise.id]

    cell = f"shell = get_ipython()\nshell.run_cell_magic('exercise', 'calculate_sum', {exercise.solution!r})"
    magics = f"%load_ext mcplings\n{cell}\n%verify calculate_sum --all\n%review answers/calculate_sum.py"
    command = [sys.executable, "-m", "IPython", "-c", magics]
    shown = subprocess.run(command, cwd=workspace, capture_output=True, encoding="utf-8", check=True).stdout
    assert "calculate_sum passes all its checks" in shown

    reviewed = mcplings("review", program, "--json", cwd=workspace)
    assert reviewed.returncode == 0 and "calculate_sum" in reviewed.stdout, reviewed.stderr

    run(workspace, "connect", "claude", program, "--write", "--config", config := odd / "host.json")
    (entry,) = json.loads(config.read_text("utf-8"))["mcpServers"].values()
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "host", "version": "1"}}
    env = os.environ | entry["env"] | {"FASTMCP_CHECK_FOR_UPDATES": "off"}
    pipe = subprocess.PIPE
    with subprocess.Popen([entry["command"], *entry["args"]], env=env, stdin=pipe, stdout=pipe, text=True) as server:
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}), file=server.stdin)
        server.stdin.flush()
        assert "serverInfo" in server.stdout.readline()


def test_checks_that_hand_paths_to_the_answer(odd, course, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(odd))
    with Grader() as grader:
        for exercise in map(course.exercise, ["git_log", "delete_file", "stdio_client", "roots", "multi_server"]):
            assert grader.grade(exercise, exercise.solution, seed=1).failures == []


def test_a_proof_and_the_sandbox(odd, course):
    need_program("bwrap")
    exercise = course.exercise("calculate_sum")
    root = copy_lesson(exercise.lesson, odd / ODD)
    shutil.copytree(exercise.lesson.text, root / "course" / exercise.lesson.id)
    (root / SEED_FILE).write_text("1")
    assert run(root, "prove", exercise.id) == "✓ calculate_sum\n"
    notebook = hand_in(root / "submitted/s1" / exercise.lesson.id, [answer(exercise)])
    assert "passed, 10 of 10" in run(root, "check", exercise.id, notebook)


@pytest.mark.sweep
def test_a_teacher(odd):
    need_program("bwrap")
    run(odd, "teach", "init", root := odd / ODD)
    run(root, "teach", "new-exercise", "words", "--lesson", "week_1")
    assert run(root, "prove", "words") == "✓ words\n"
    run(root, "teach", "release", "week_1")

    exercise = Course(root).exercise("words")
    notebook = hand_in(root / "submitted/s1/week_1", [answer(exercise)])
    assert "passed, 10 of 10" in run(root, "check", "words", notebook)
    assert "10 of 10" in run(root, "grade", "submitted")

    shutil.unpack_archive(root / "outbox/week_1.zip", odd / "student")
    assert "passes its visible checks" in run(odd / "student/week_1", "check", "words", shutil.copy(notebook, odd))
