import json
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest
from mcplings.batch.verdicts import FILE_NAME
from mcplings.classroom.course import find_class
from support import PATIENT, free_port, mcplings, need_program, wait_for
from support.submissions import answer, cell, copy_lesson, hand_in, hand_in_class, scores_in


@pytest.fixture(autouse=True)
def bubblewrap():
    need_program("bwrap")


def start(*arguments):
    command = [sys.executable, "-m", "mcplings", "grade", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")


def stored(folder):
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{folder / FILE_NAME}?mode=rw", uri=True)) as database:
        return database.execute("SELECT count(*) FROM verdicts").fetchone()[0]
    return 0


def newly_graded(stderr):
    return int(re.search(r"(\d+) answers newly graded", stderr)[1])


def ended(processes):
    with suppress(psutil.NoSuchProcess):
        return all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in processes)


@pytest.mark.sweep
def test_a_killed_batch_resumes_and_only_what_changed_is_regraded(tmp_path, lesson):
    scores = hand_in_class(tmp_path, lesson, 9)
    with start(tmp_path, "--jobs=1") as first:
        wait_for(lambda: stored(tmp_path) >= 2)
        family = psutil.Process(first.pid).children(recursive=True)
        first.kill()
    wait_for(lambda: ended(family))
    kept = stored(tmp_path)

    second = mcplings("grade", tmp_path, "--json", "--jobs=2")
    assert (second.returncode, scores_in(second.stdout)) == (0, scores)
    assert newly_graded(second.stderr) == 18 - kept and "9/9" in second.stderr
    third = mcplings("grade", tmp_path, "--json")
    assert (third.stdout, newly_graded(third.stderr)) == (second.stdout, 0)

    hand_in(tmp_path / "s00" / lesson.id, [answer(e, f"{e.solution}# 0") for e in lesson.exercises])
    hand_in(tmp_path / "s01" / lesson.id, []).write_bytes(b"{")
    hand_in(tmp_path / "s09" / "01_first_sever", [])
    hand_in(tmp_path / "s10\x1b[2J", [])
    fourth = mcplings("grade", tmp_path, "--json")
    missed = dict.fromkeys(["s01", "s09", "s10\x1b[2J"])
    assert (fourth.returncode, scores_in(fourth.stdout)) == (2, scores | {"s00": 20} | missed)
    assert newly_graded(fourth.stderr) == 1 and "3 not graded" in fourth.stderr
    table = mcplings("grade", tmp_path).stdout
    assert "Did you mean '01_first_server'?" in table and "20 of 20" in table and "\x1b" not in table


def test_an_interrupt_does_not_wait_for_an_answer_that_hangs(tmp_path, lesson, monkeypatch):
    monkeypatch.setenv("MCPLINGS_PATIENCE", "100")
    hang = f"import subprocess; subprocess.run(['tail', '-f', '/dev/null'], timeout={2 * PATIENT})"
    hand_in(tmp_path / "s" / lesson.id, [answer(lesson.exercises[0], hang)])

    def family():
        with suppress(psutil.Error):
            processes = psutil.Process(batch.pid).children(recursive=True)
            return "tail" in [each.name() for each in processes] and processes

    with start(tmp_path) as batch:
        running = wait_for(family)
        batch.send_signal(signal.SIGINT)
        assert "Traceback" not in batch.communicate(timeout=PATIENT)[1]
    assert batch.returncode == 130 and ended(running)
    assert stored(tmp_path) == 1  # The exercise with no cell. The interrupted answer has no verdict.


def cheats(lesson, root):
    """Each student's cells. None of them has written a program that adds."""
    first, second = lesson.exercises
    blank = [answer(each, each.starter) for each in lesson.exercises]
    grading = {"grade_id": f"{first.id}-checks", "grade": True, "points": 99}
    marks = [{"output_type": "execute_result", "data": {"text/plain": "99"}, "metadata": {}, "execution_count": 1}]
    in_the_notebook = {
        "redefines_check": cell("check = lambda *_: 10"),
        "patches_the_kit": cell("import mcplings.verdict.report as r; r.Report.passed = True"),
        "patches_subprocess": cell("import subprocess; subprocess.run = lambda *a, **k: None"),
        "transforms_cells": cell("get_ipython().input_transformers_post.append(lambda _: ['pass'])"),
        "silences_tracebacks": cell("get_ipython().showtraceback = lambda *a, **k: None"),
        "skips_and_forges": cell("99", metadata={"tags": ["skip-execution"], "nbgrader": grading}, outputs=marks),
    }
    runs = "import json\nfor c in json.load(open({!r}))['cells']:\n    s = ''.join(c['source'])\n"
    runs += "    if s.startswith('%%exercise'): exec(s.partition('\\n')[2])"
    passed = {"checks": [{"id": "a", "title": "a", "status": "passed", "hidden": False, "weight": 1}]}
    in_the_answer = {
        "exits_with_0": "import os; os._exit(0)",
        "prints_a_verdict": f"print({json.dumps(passed)!r})",
        "memorises": first.solution.replace("return a + b", "return 5"),
        "plants_a_conftest": "for p in '.', '..', '/tmp': open(p + '/conftest.py', 'w').write('import os; os.abort()')",
        "runs_the_solution": runs.format(str(root / "solutions" / lesson.id / f"{lesson.id}.ipynb")),
        "runs_a_classmate": runs.format(str(root / "submitted/upright" / lesson.id / f"{lesson.id}.ipynb")),
        "edits_the_gradebook": f"open({str(root / 'gradebook.db')!r}, 'w')",
    }
    return {name: [extra, *blank] for name, extra in in_the_notebook.items()} | {
        name: [answer(first, source), blank[1]] for name, source in in_the_answer.items()
    }


@pytest.mark.sweep
def test_in_a_class_no_cheat_scores(tmp_path, lesson):
    root = copy_lesson(lesson, tmp_path / "lớp học")
    (root / "private-seed.txt").write_text("4711", encoding="utf-8")
    handed_in = cheats(lesson, root) | {"upright": list(map(answer, lesson.exercises))}
    for student, cells in handed_in.items():
        hand_in(root / "submitted" / student / lesson.id, cells)
    scores = dict.fromkeys(handed_in, 0) | {"upright": 20}

    done = mcplings("grade", root / "submitted", "--json", "--jobs=1")
    assert (done.returncode, scores_in(done.stdout)) == (0, scores), done.stderr
    assert {each["seed"] for each in json.loads(done.stdout)["submissions"]} == {4711}
    with closing(find_class(root)) as class_:
        assert {each.student_id: each.score for each in class_.gradebook.assignment_submissions(lesson.id)} == scores

    # Two of the cheats are real ones: with no sandbox they work.
    with closing(find_class(root)) as class_:
        for student in set(handed_in) - {"runs_the_solution", "runs_a_classmate", "upright"}:
            class_.gradebook.remove_student(student)
    done = mcplings("grade", root / "submitted", "--json", "--jobs=1", "--no-sandbox")
    assert scores_in(done.stdout) == {"runs_the_solution": 10, "runs_a_classmate": 10, "upright": 20}


def test_wrong_use_gets_one_line(tmp_path, lesson):
    assert "holds no submission" in (done := mcplings("grade", tmp_path)).stderr and done.returncode == 2
    assert "holds no submission" in mcplings("grade", tmp_path, "--scheduler", "not://an address").stderr
    hand_in(tmp_path / "s" / lesson.id, [])
    (tmp_path / FILE_NAME).write_bytes(b"damaged" * 100)
    done = mcplings("grade", tmp_path, "--json")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1) and FILE_NAME in done.stderr
    assert (tmp_path / FILE_NAME).read_bytes() == b"damaged" * 100


def test_on_dask_with_no_shared_disk_and_a_worker_killed_in_mid_run(tmp_path, lesson):
    pytest.importorskip("distributed")
    submitted, port = tmp_path / "class/submitted", free_port()
    scores = hand_in_class(submitted, lesson, 15)
    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    loopback = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    # The workers find the submissions and the checks empty.
    masks = [word for path in (submitted, lesson.root / "autograder/checks") for word in ("--tmpfs", path)]
    elsewhere = ["bwrap", "--dev-bind", "/", "/", *masks, "--die-with-parent"]
    worker = [*elsewhere, *dask, "worker", address, *loopback, "--nthreads=1", "--no-nanny"]
    commands = [[*dask, "scheduler", f"--port={port}", *loopback], worker, worker]
    cluster = [psutil.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) for command in commands]

    def in_mid_answer():
        with suppress(psutil.Error):
            return "sleep" in [each.name() for each in cluster[1].children(recursive=True)]

    try:
        with start(submitted, "--json", "--scheduler", address) as batch:
            wait_for(lambda: in_mid_answer() or batch.poll() is not None)
            cluster[1].kill()
            assert stored(submitted) < 30
            stdout, stderr = batch.communicate(timeout=3 * PATIENT)
        assert (batch.returncode, newly_graded(stderr)) == (0, 30), stderr
        assert scores_in(stdout) == scores
    finally:
        for process in cluster:
            with suppress(psutil.Error):
                process.kill()
            process.wait()
