"""nbgrader's own commands use the engine, and every way of grading writes the same gradebook."""

import csv
import json
import shutil
from contextlib import closing

import nbformat
import pytest
from classroom.school import (
    INTEGERS,
    LESSON,
    PARTLY_IN_THE_KIT,
    answered,
    enrol,
    grade,
    grades,
    hand_in,
    leave,
    mark,
    nbgrader,
    run,
    share,
    teach,
)
from mcplings.base.errors import UsageError
from mcplings.classroom.course import ClassCourse, find_class
from mcplings.course.catalog import KIT
from nbformat.v4 import new_code_cell, new_notebook
from support import need_program


@pytest.mark.sweep
def test_the_kits_own_config_scores_as_check_does_and_runs_no_cell(class_, tmp_path):
    need_program("bwrap")
    root, ran = tmp_path / "kit", tmp_path / "ran"
    for name in (f"solutions/{LESSON}", "autograder/checks"):
        shutil.copytree(KIT / name, root / name)
    shutil.copy(KIT / "nbgrader_config.py", root)
    touch = f"import pathlib\ntry: pathlib.Path({str(ran)!r}).touch()\nexcept OSError: pass\n"
    partly = answered(class_, INTEGERS, ("from fastmcp", f"{touch}from fastmcp"))
    partly.cells.insert(0, new_code_cell(touch))
    blank = json.loads((KIT / f"exercises/{LESSON}/{LESSON}.ipynb").read_bytes())
    blank["cells"].insert(0, new_code_cell("get_ipython().input_transformers_cleanup.append(lambda _: ['pass'])"))
    for cell in blank["cells"]:
        cell["metadata"]["tags"] = ["skip-execution"]

    with closing(find_class(root)) as kit:
        hand_in(kit, "partly", partly)
        hand_in(kit, "blank", blank)
        hand_in(kit, "renamed", "\ufeff" + json.dumps(answered(class_)), name="Copy of mine")
        hand_in(kit, "broken", "{")
        done = nbgrader(root, "autograde", LESSON, "--GradeAnswers.seed=7")
        assert done.returncode == 1 and "broken is not graded" in done.stderr, done.stderr
        assert not ran.exists(), "a cell ran in a kernel, or an answer ran outside the sandbox"
        scores = {entry.student_id: entry.score for entry in kit.gradebook.assignment_submissions(LESSON)}
        assert json.loads(kit.result_path("partly", LESSON).read_bytes())["seed"] == 7
        partial = kit.gradebook.find_grade("calculate_sum-checks", LESSON, LESSON, "partly").auto_score

    notebook = root / f"submitted/partly/{LESSON}/{LESSON}.ipynb"
    checked = json.loads(run(root, "check", "calculate_sum", notebook, "--json", "--seed=7", status=1))
    assert partial == checked["score"] == 8
    assert scores == {"partly": PARTLY_IN_THE_KIT, "blank": 0, "renamed": 20}


def test_grade_and_check_use_the_private_checks_and_the_classs_seed(class_):
    need_program("bwrap")
    folder = hand_in(class_, "s1", answered(class_, ("return a + b", "return 0 if a >= 10**6 and b == 7 else a + b")))
    (submission,) = json.JSONDecoder().raw_decode(
        (said := run(class_.root, "grade", "submitted", "--json"))[said.index("{") :]
    )[0]["submissions"]
    row = grades(class_)["s1"]
    assert (row["score"], row["seed"]) == ("15", str(class_.seed))
    again = run(folder, "check", "calculate_sum", f"{LESSON}.ipynb", "--json", "--seed", row["seed"], status=1)
    assert json.loads(again) | {"similar": []} == submission["exercises"][0]


def test_a_regrade_keeps_marks_and_new_work_asks_for_a_second_look(class_, grader):
    hand_in(class_, "s1", answered(class_, why="Stdout is the host's."))
    grade(class_, grader)
    assert [grades(class_)["s1"][name] for name in ("status", "score")] == ["needs marking", ""]
    mark(class_, "s1", 4, "Good.")
    grade(class_, grader)
    assert [grades(class_)["s1"][name] for name in ("status", "score")] == ["graded", "24"]

    hand_in(class_, "s1", "not a notebook")
    assert grades(class_)["s1"]["status"] == "not graded"
    grade(class_, grader)
    assert [grades(class_)["s1"][name] for name in ("status", "score")] == ["not graded", ""]

    hand_in(class_, "s1", answered(class_, why="Something else."))
    grade(class_, grader)
    assert [grades(class_)["s1"][name] for name in ("status", "raw_score")] == ["needs marking", "24"]
    assert class_.gradebook.find_comment("why_stderr", LESSON, LESSON, "s1").comment == "Good."


def test_a_written_answer_is_found_without_metadata_and_never_zeroed_when_lost(class_, grader):
    stripped, lost = answered(class_, why="Because."), answered(class_)
    for cell in stripped.cells:
        cell.metadata = {}
    del lost.cells[-2:]
    for student, notebook in {"stripped": stripped, "lost": lost, "empty": answered(class_)}.items():
        hand_in(class_, student, notebook)
        grade(class_, grader)
    states = {student: row["status"] for student, row in grades(class_).items()}
    assert states == {"stripped": "needs marking", "lost": "needs marking", "empty": "graded"}
    shown = {
        each: (class_.folder("autograded", each, LESSON) / f"{LESSON}.ipynb").read_text("utf-8") for each in states
    }
    assert "Because." in shown["stripped"] and "was not found" in shown["lost"]


def test_late_penalties_follow_due_dates_extensions_and_marks(class_, grader):
    teach(class_, "due", "01", "2027-03-01T12:00+01:00")
    times = {"punctual": "01 11:00:00", "second": "01 11:00:01", "days": "02 11:00:01", "month": "30 11:00:00"}
    for student, time in times.items():
        hand_in(class_, student, answered(class_), at=f"2027-03-{time}")
        grade(class_, grader)
    assert class_.gradebook.find_submission(LESSON, "days").late_submission_penalty == 4

    def scores():
        return [grades(class_)[student]["score"] for student in times]

    assert scores() == ["20", "18", "16", "0"]
    mark(class_, "second", 5)
    teach(class_, "due", "01", "2027-03-02T12:00Z", "--student", "days")
    assert scores() == ["20", "22.5", "20", "0"]
    teach(class_, "due", "01", "2027-02-28T11:00Z")
    assert scores() == ["18", "20", "20", "0"]


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["due", "01", "03/04/2027"], "is not a date such as"),
        (["due", "01", "2027-03-04", "--student", "nobody"], "no student 'nobody'"),
        (["due", "01", "2027-03-04T25:00"], "is not a date such as"),
        (["hand-ins", "01", "nobody"], "no student 'nobody'"),
        (["collect", "02"], "has not been released"),
        (["collect", "01"], "has no exchange"),
        (["collect", "01", "private-seed.txt"], "as a zip"),
        (["feedback", "01"], "fully graded"),
        (["init", "."], "not an empty folder"),
        (["new-exercise", "weather"], "already an exercise"),
        (["new-exercise", "../up"], "cannot be an id"),
        (["new-check", "calculate_sum"], "exists already"),
    ],
)
def test_wrong_use_names_its_cause(class_, args, words):
    with pytest.raises(UsageError, match=words):
        teach(class_, *args)


@pytest.mark.sweep
def test_a_stock_assignment_beside_ours_is_nbgraders_own(class_, grader):
    both = {"schema_version": 3, "task": False}
    answer = both | {"grade_id": "f", "solution": True, "grade": False, "locked": False}
    test = both | {"grade_id": "t", "solution": False, "grade": True, "locked": True, "points": 3}
    source = "def f():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION"
    cells = [
        new_code_cell(source, metadata={"nbgrader": answer}),
        new_code_cell("assert f() == 1", metadata={"nbgrader": test}),
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    (class_.root / "solutions/ps1").mkdir()
    nbformat.write(new_notebook(cells=cells, metadata=kernel), class_.root / "solutions/ps1/p.ipynb")
    enrol(class_, "id\nAnn\nbob\n")
    hand_in(class_, "Ann", answered(class_))

    assert nbgrader(class_.root, "generate_assignment", "ps1").returncode == 0
    notebook = nbformat.read(class_.root / "exercises/ps1/p.ipynb", as_version=4)
    assert "raise NotImplementedError" in notebook.cells[0].source
    notebook.cells[0].source = source
    class_.folder("submitted", "jupyter-ann", "ps1").mkdir(parents=True)
    nbformat.write(notebook, class_.folder("submitted", "jupyter-ann", "ps1") / "p.ipynb")
    assert nbgrader(class_.root, "autograde", "ps1").returncode == 0
    assert list(grade(class_, grader)) == ["Ann"]
    assert nbgrader(class_.root, "generate_feedback", "ps1").returncode == 0
    assert "Score: 3.0 / 3.0" in (class_.root / "feedback/Ann/ps1/p.html").read_text("utf-8")

    assert nbgrader(class_.root, "export").returncode == 0
    with (class_.root / "grades.csv").open(encoding="utf-8") as file:
        exported = {(row["assignment"], row["student_id"]): row["score"] for row in csv.DictReader(file)}
    assert exported == {("ps1", "Ann"): "3.0", ("ps1", "bob"): "0.0", (LESSON, "Ann"): "20.0", (LESSON, "bob"): ""}


def test_a_class_works_under_any_path(class_, grader, tmp_path):
    root = shutil.copytree(class_.root, tmp_path / 'Tom\'s [lớp] 100%20 {a} "b" ?# $HOME')
    with closing(ClassCourse(root)) as odd:
        share(odd, exchange := tmp_path / "it's [shared]")
        teach(odd, "release", "01")
        leave(exchange, "s1", answered(odd), "2026-03-01 10:00:00")
        teach(odd, "collect", "01")
        grade(odd, grader)
        mark(odd, "s1", 2)
        teach(odd, "feedback", "01")
        assert grades(odd)["s1"]["score"] == "22" and len(list(exchange.glob("*/feedback/*.html"))) == 1
    assert [path.parent for path in tmp_path.glob("*/gradebook.db") if path.parent != class_.root] == [root]
