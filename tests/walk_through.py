"""Uses an installed kit as a learner and a teacher would, with nothing but the kit. `.ci/try-wine` runs this.

python tests/walk_through.py STEP...

A step is an exercise's id, a lesson's number or the name of a function below; or answers, lessons, commands or all.
"""

import difflib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
from contextlib import chdir
from functools import partial
from pathlib import Path

import httpx
import nbformat
from mcplings.authoring.outputs import execute, masked
from mcplings.client.stdio import StdioSession
from mcplings.course.catalog import KIT, Course
from mcplings.grading.grader import Grader
from mcplings.processes.child import spawn
from mcplings.processes.pipes import Pipes
from mcplings.workspace import Workspace

COURSE = Course()
MCPLINGS = [sys.executable, "-m", "mcplings"]
PATIENT = 600


def mcplings(*args, status=0):
    run = subprocess.run([*MCPLINGS, *args], input="", capture_output=True, encoding="utf-8", timeout=PATIENT)
    assert run.returncode == status, f"mcplings {args} exited with {run.returncode}: {run.stdout}{run.stderr}"
    return run.stdout


def answer(grader, exercise):
    report = grader.grade(exercise, exercise.solution)
    assert report.passed, "\n".join([f"seed {report.seed}", *(failure.message for failure in report.failures)])
    return "; ".join({f"skipped: {each.parts['Skipped']}" for each in report.checks if each.kind == "unavailable"})


def lesson(each):
    """Gives the lines that differ from the stored ones, for a person to judge: paths and line ends rightly do."""
    stored = nbformat.read(KIT / each.lesson_notebook, as_version=4)
    run = execute(stored, each.lesson_notebook)
    old, new = ("\n".join(map(masked, notebook.cells)).splitlines() for notebook in (stored, run))
    return "".join(f"\n    {line[:200]}" for line in list(difflib.unified_diff(old, new, n=0))[2:] if line[0] != "@")


def check():
    """As Notepad once saved it, and with letters that the console's code page lacks."""
    source = COURSE.exercise("calculate_sum").solution + "# 天気\n"
    Path("sum.py").write_text(source, encoding="utf-8-sig", newline="\r\n")
    assert "✓" in mcplings("check", "calculate_sum", "sum.py")


def hang():
    Path("hang.py").write_text("import time\ntime.sleep(9999)\n")
    assert "still waiting" in mcplings("check", "calculate_sum", "hang.py", status=1)


def start():
    lab = Pipes(spawn([*MCPLINGS, "start", "--no-browser"], None, os.environ))
    try:
        address = partial(re.search, r"(http://127\.0\.0\.1:\d+)/\S*token=(\w+)\s")
        assert not lab.wait_until(lambda: address(lab.stderr), PATIENT, cpu_seconds=PATIENT), lab.stderr
        url, token = address(lab.stderr).groups()
        with httpx.Client(base_url=url, headers={"Authorization": f"token {token}"}, timeout=PATIENT) as http:
            assert "JupyterLab" in http.get("/lab").text
            assert "mcplings-board" in http.get("/api/contents/dashboard.ipynb").text
            http.get("/mcplings/dashboard?stamp=0").raise_for_status()
    finally:
        lab.stop()


def connect():
    (entry,) = json.loads(mcplings("connect", "claude", "--simulate"))["mcpServers"].values()
    server = Pipes(spawn([entry["command"], *entry["args"]], None, os.environ | entry["env"]))
    try:
        session = StdioSession(server, seconds=PATIENT)
        session.open("legacy")
        reply = session.request("tools/call", {"name": "get_weather", "arguments": {"city": "Oslo"}})
        assert "Norway" in json.dumps(reply), reply
    finally:
        server.stop()


def ask():
    assert "°C" in mcplings("ask", "--simulate", "What is the weather in Mumbai?")


def review():
    assert "get_weather" in mcplings("review", "--simulate", "--json", "weather_search")


def doctor():
    assert json.loads(mcplings("doctor", "--json"))["grader"]["status"] == "ok"


def mutate():
    assert "calculate_sum" in mcplings("mutate", "calculate_sum")


def teach():
    first, exercise = COURSE.lessons[0], COURSE.exercise("calculate_sum")
    mcplings("teach", "init", "class")
    Path("class/students.csv").write_text("id,first_name,last_name\ns1,Student,Één\n", encoding="utf-8-sig")
    with chdir("class"):
        mcplings("teach", "roster", "students.csv")
        mcplings("teach", "release", "01")
    shutil.unpack_archive(f"class/outbox/{first.id}.zip", "student")
    with chdir(f"student/{first.id}"):
        notebook = nbformat.read(f"{first.id}.ipynb", as_version=4)
        cell = next(cell for cell in notebook.cells if cell.source.startswith(f"%%exercise {exercise.id}"))
        cell.source = f"%%exercise {exercise.id}\n{exercise.solution}"
        nbformat.write(notebook, f"{first.id}.ipynb")
        mcplings("submit", "01", "--file", "--yes")
        (handed_in,) = Path.cwd().glob("hand-in/*")
    with chdir("class"):
        Path("uploads").mkdir()
        shutil.copy(handed_in, "uploads/s1.ipynb")
        mcplings("teach", "collect", "01", shutil.make_archive("uploads", "zip", "uploads"))
        assert "10 of 20" in mcplings("grade", "submitted", "--no-sandbox")
        mcplings("teach", "feedback", "01")
        mcplings("teach", "export", "--format", "plain")
        mcplings("teach", "report")


def main(names):
    grader = Grader()
    groups = {
        "answers": {each.id: partial(answer, grader, each) for part in COURSE.lessons for each in part.exercises},
        "lessons": {each.id[:2]: partial(lesson, each) for each in COURSE.lessons},
        "commands": {each.__name__: each for each in (check, hang, start, connect, ask, review, doctor, mutate, teach)},
    }
    groups["all"] = steps = {name: step for group in groups.values() for name, step in group.items()}
    failed = []
    for name in (name for given in names for name in groups.get(given, [given])):
        if name in ("08", "git_log") and not shutil.which("git"):
            print(f"{name}: not run, since there is no git")
            continue
        began = time.monotonic()
        if name not in groups["answers"]:
            grader.close()
        with tempfile.TemporaryDirectory(prefix="mcplings é ", ignore_cleanup_errors=True) as folder, chdir(folder):
            if name != "teach":
                Workspace.create(Path())
            try:
                outcome = f"ok {steps[name]() or ''}"
            except Exception:
                outcome = f"FAILED\n{traceback.format_exc()[-3000:]}"
                failed.append(name)
        print(f"{name} ({time.monotonic() - began:.0f} s): {outcome}", flush=True)
    grader.close()
    return f"Failed: {' '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    sys.exit(main(sys.argv[1:]))
