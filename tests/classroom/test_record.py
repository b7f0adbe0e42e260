"""Steps that are repeated, reordered or interrupted leave every grade right."""

import errno
import hashlib
import json
import re
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from classroom.school import (
    INTEGERS,
    LESSON,
    PARTLY,
    answered,
    collect,
    edit,
    enrol,
    grade,
    grades,
    hand_in,
    leave,
    mark,
    nbgrader,
    scores,
    share,
    teach,
)
from mcplings.base.errors import UsageError
from mcplings.base.logins import student_key
from mcplings.batch.jobs import serial_pool
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.grading import ClassRun
from mcplings.classroom.lateness import parse_time
from nbformat.v4 import new_code_cell, new_markdown_cell
from support import mcplings


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("2027-03-01-05:00", "2027-03-01T23:59:59-05:00"),
        ("2027-03-01+0530", "2027-03-01T23:59:59+05:30"),
        ("20270301Z", "2027-03-01T23:59:59+00:00"),
        (" 2027-03-01 UTC", "2027-03-01T23:59:59+00:00"),
        ("2027-03-01 9:30 -05:00", "2027-03-01T09:30:00-05:00"),
        ("2027-03-01T17:00:00.5+01:00", "2027-03-01T17:00:00+01:00"),
    ],
)
def test_a_date_means_what_it_says(text, meant):
    assert parse_time(text).isoformat() == meant


def test_an_extension_only_ever_helps_and_can_be_removed(class_, grader):
    hand_in(class_, "s1", answered(class_), at="2027-03-19 23:59:59.9")
    grade(class_, grader)
    steps = [
        (["2027-03-14Z"], "10"),
        (["2027-03-16Z", "--student=s1"], "14"),
        (["2027-03-19Z"], "20"),
        (["2027-03-14Z"], "14"),
        (["none", "--student=S1"], "10"),
        (["none"], "20"),
    ]
    for arguments, score in steps:
        teach(class_, "due", "01", *arguments)
        assert grades(class_)["s1"]["score"] == score
        assert class_.gradebook.find_submission(LESSON, "s1").late_submission_penalty == 20 - int(score)
        class_.gradebook.db.rollback()


def test_a_login_is_the_same_student_as_its_account_on_the_littlest_jupyterhub():
    assert student_key("JSmith") == student_key("jupyter-jsmith") != student_key("jsmith2")
    # As that hub names the account: 26 letters, and five of their SHA-256.
    account = "jupyter-a.student@example.-" + hashlib.sha256(b"jupyter-a.student@example.edu").hexdigest()[:5]
    assert student_key("A.Student@example.edu") == student_key(account) != student_key("a.student@example.org")


@pytest.mark.parametrize("roster_first", [True, False])
def test_one_student_under_several_spellings(class_, grader, roster_first):
    if roster_first:
        enrol(class_, "id,name\nJSmith,Smith\n")
    hand_in(class_, "jupyter-jsmith", answered(class_, why="Because."))
    (name,) = grade(class_, grader)
    mark(class_, name, 3)
    enrol(class_, "id,name\nJSmith,Smith\n")
    assert "of whom 0 are new" in enrol(class_, "id,email\njsmith,j@example.edu\n")
    assert scores(class_, "last_name", "email", "score") == {"JSmith": ("Smith", "j@example.edu", "23")}
    assert [student.id for student in class_.gradebook.students] == ["JSmith"]
    assert {path.name for step in ("submitted", "autograded") for path in (class_.root / step).iterdir()} == {"JSmith"}


def test_work_collected_during_a_run_gets_no_score_from_it(class_, grader):
    enrol(class_, "id\ns1\n")
    collect(class_, {"s1.ipynb": answered(class_)})
    running = ClassRun(class_, class_.course.lessons, None, sandbox=False)
    collect(class_, {"s1.ipynb": answered(class_, INTEGERS)}, date=(2026, 3, 2, 0, 0, 0))
    list(running.grade(serial_pool(grader)))
    assert scores(class_) == {"s1": ("not graded", "")}
    assert grade(class_, grader)["s1"]["score"] == PARTLY


def test_the_exchange_keeps_every_hand_in_and_a_broken_one_displaces_nothing(class_, grader, tmp_path):
    share(class_, exchange := tmp_path / "exchange")
    teach(class_, "due", "01", "2999-03-01Z")
    leave(exchange, "s1", answered(class_), "2999-03-01 10:00:00")
    leave(exchange, "s1", "{", "2999-03-02 10:00:00")
    leave(exchange, "s1", (class_.handout(LESSON) / f"{LESSON}.ipynb").read_text("utf-8"), "2999-03-02 11:00:00")
    (exchange / f"mcp101/inbound/s2+{LESSON}+never").mkdir()
    said = teach(class_, "collect", "01", status=1)
    assert "An earlier hand-in of s1 counts" in said and "its name holds no time" in said
    row = grade(class_, grader)["s1"]
    assert (row["score"], row["notes"]) == (20, ["This is an earlier hand-in, since the last one answers nothing."])

    leave(exchange, "s1", answered(class_, INTEGERS), "2999-03-03 10:00:00")
    assert "in place of work that was in time; see `teach hand-ins` (1): s1" in teach(class_, "collect", "01", status=1)
    assert grade(class_, grader)["s1"]["score"] == 12.48
    listed = teach(class_, "hand-ins", "01", "s1", "--use=1").splitlines()
    assert [line.rpartition("  ")[2] for line in listed[:3]] == ["counts", "cannot be read", "blank"]
    teach(class_, "collect", "01", status=1)
    assert scores(class_) == {"s1": ("graded", "20")}
    teach(class_, "hand-ins", "01", "s1", "--use=4", "--time=2999-03-02T10:00Z")
    assert scores(class_) == {"s1": ("graded", "14.04")}


def test_a_class_is_never_graded_by_two_versions_of_the_checks(class_, grader):
    for student in ("s1", "s2"):
        hand_in(class_, student, answered(class_, INTEGERS))
    grade(class_, grader)
    mark(class_, "s2", 10, cell="calculate_sum-checks")

    def begin_and_stop():
        with closing(ClassCourse(class_.root)) as fresh:
            next(ClassRun(fresh, fresh.course.lessons, None, sandbox=False).grade(serial_pool(grader)))

    begin_and_stop()
    assert scores(class_) == {"s1": ("graded", f"{PARTLY}"), "s2": ("graded", f"{PARTLY + 1:g}")}
    edit(class_.course.exercise("calculate_sum").private_checks, "weight=10", "weight=30")
    begin_and_stop()
    assert scores(class_) == {"s1": ("graded", "16.1"), "s2": ("not graded", "")}
    grade(class_, grader)
    assert scores(class_, "status", "raw_score")["s2"] == ("needs marking", f"{PARTLY + 1:g}")


@pytest.mark.sweep
def test_two_runs_at_once(class_):
    for number in range(6):
        hand_in(class_, f"s{number}", answered(class_, ("a + b", f"a + b  # {number}")))
    with ThreadPoolExecutor() as threads:
        runs = list(threads.map(lambda _: mcplings("grade", class_.root, "--no-sandbox", "--jobs=1"), range(2)))
    assert [(each.returncode, each.stdout.count("20 of 25")) for each in runs] == [(0, 6)] * 2, runs
    assert set(scores(class_).values()) == {("graded", "20")}


@pytest.mark.parametrize("room", range(3))
def test_a_full_disk_displaces_nothing(class_, grader, monkeypatch, room):
    enrol(class_, "id\ns1\ns2\n")
    collect(class_, {"s1.ipynb": answered(class_), "s2.ipynb": answered(class_)})
    grade(class_, grader)
    newer, writes = {f"s{n}.ipynb": answered(class_, INTEGERS, why=f"{n}") for n in (1, 2)}, iter(range(room))

    def fsync(_):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full, pytest.raises(UsageError, match="No space left"):
        full.setattr("os.fsync", fsync)
        collect(class_, newer, date=(2026, 3, 2, 0, 0, 0))
    assert all(json.loads(path.read_bytes()) for path in class_.root.glob("submitted/s?/*/*.ipynb"))
    assert set(scores(class_).values()) == {("graded", "20") if room < 2 else ("not graded", "")}
    collect(class_, newer, date=(2026, 3, 2, 0, 0, 0))
    assert [row["raw_score"] for row in grade(class_, grader).values()] == [PARTLY] * 2


@pytest.mark.parametrize("lost", ["results/*/*.json", "autograded", "submitted", "gradebook.db", "record/facts.db"])
def test_no_one_file_holds_a_grade_alone(class_, grader, lost):
    teach(class_, "due", "01", "2027-03-01Z")
    hand_in(class_, "s1", answered(class_, why="Because."), at="2027-03-02 10:00:00")
    grade(class_, grader)
    mark(class_, "s1", 5, "Good.")  # This is after the last backup.
    class_.close()
    (path,) = class_.root.glob(lost)
    shutil.rmtree(path) if path.is_dir() else path.write_bytes(b"damaged" * 1000)
    if path.suffix == ".db":
        with pytest.raises(UsageError, match="Move it away" if lost == "gradebook.db" else "the newest copy"):
            grades(class_)
        path.unlink()
        if lost != "gradebook.db":
            shutil.rmtree(class_.root / "record/work")
            path.touch()
            with pytest.raises(UsageError, match="is missing"):
                grades(class_)
            shutil.copy(max(class_.root.glob("backups/*/facts.db")), path)
    assert scores(class_) == {"s1": ("graded", "22.5")}
    assert json.loads(class_.result_path("s1", LESSON).read_bytes())["score"] == 22.5
    assert any(class_.root.glob("record/work/*/*.ipynb"))
    assert class_.gradebook.find_comment("why_stderr", LESSON, LESSON, "s1").comment == "Good."
    assert all((class_.folder(step, "s1", LESSON) / f"{LESSON}.ipynb").exists() for step in ("submitted", "autograded"))


def test_the_record_is_only_added_to_and_a_newer_one_is_refused(class_):
    with closing(sqlite3.connect(class_.root / "record/facts.db")) as database:
        with pytest.raises(sqlite3.IntegrityError, match="only added"):
            database.execute("DELETE FROM facts")
        database.rollback()
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(UsageError, match="newer mcplings"):
        teach(class_, "export")


def test_new_points_count_once_they_are_released(class_, grader):
    for student in ("s1", "overridden"):
        hand_in(class_, student, answered(class_))
    grade(class_, grader)
    mark(class_, "overridden", 6, cell="calculate_sum-checks")
    edit(class_.course.lesson(LESSON).source, '"points": 10', '"points": 20')
    assert grade(class_, grader)["s1"]["score"] == 20
    teach(class_, "release", "01")
    assert scores(class_, "status", "score", "points") == {
        "s1": ("graded", "40", "45"),
        "overridden": ("needs marking", "", "45"),
    }
    entry = class_.gradebook.find_submission(LESSON, "s1")
    assert (entry.score, entry.max_score) == (40, 45)


@pytest.mark.parametrize(
    "place", ["below", "below, as code", "above", "instead", "at the top", "first", "in the question"]
)
def test_a_written_answer_in_another_cell_reaches_the_teacher(class_, grader, place):
    notebook = answered(class_)
    cell = (new_code_cell if "code" in place else new_markdown_cell)("The host reads stdout.")
    if place == "in the question":
        notebook.cells[-2].source += f"\n{cell.source}"
    else:
        index = {"above": -1, "at the top": 3, "first": 0}.get(place, len(notebook.cells))
        notebook.cells[index:index] = [new_markdown_cell(""), cell]
    if place == "instead":
        del notebook.cells[-3]
    hand_in(class_, "s1", notebook)
    assert grade(class_, grader)["s1"]["status"] == "needs marking"
    assert cell.source in (class_.folder("autograded", "s1", LESSON) / f"{LESSON}.ipynb").read_text("utf-8")


def test_a_removed_student_stays_out_until_the_roster_brings_them_back(class_, grader):
    enrol(class_, "id\ns1\ns2\n")
    files = {f"s{number}.ipynb": answered(class_, why="Because.") for number in (1, 2)}
    collect(class_, files)
    grade(class_, grader)
    mark(class_, "s2", 4)
    assert nbgrader(class_.root, "db", "student", "remove", "s2", "--force").returncode == 0
    assert not (class_.root / "submitted/s2").exists(), "Formgrader lists whoever has a folder there"
    assert "kept but not graded (1): s2" in collect(class_, {"s2.ipynb": "{"})
    assert list(grade(class_, grader)) == list(grades(class_)) == ["s1"]
    assert "back with their work (1): s2" in enrol(class_, "id\ns2\n")
    assert scores(class_)["s2"] == ("graded", "24")


def test_inputs_that_feedback_has_shown_grade_no_later_work(class_, grader):
    table, seeds, results = {(2, 3): 5}, [], []
    for _ in range(5):
        hand_in(class_, "s1", answered(class_, ("return a + b", f"return {table!r}.get((a, b), 5)")))
        row = grade(class_, grader)["s1"]
        teach(class_, "feedback", "01")
        assert grade(class_, grader)["s1"] == row, "a regrade of the same work stays the same"
        seeds.append(row["seed"])
        results.append(row["exercises"][0]["score"])
        for check in row["exercises"][0]["checks"]:
            for pair in re.findall(r"a\W+?(-?[\d.]+), \W?b\W+?(-?[\d.]+)", check["parts"].get("Sent", "")):
                a, b = map(json.loads, pair)
                table[a, b] = a + b
    assert len(table) > 5, "the feedback shows inputs to copy"
    assert seeds[0] == class_.seed and len(set(seeds)) == 5 and set(results) == {0}

    hand_in(class_, "friend", answered(class_))
    assert grade(class_, grader)["friend"]["seed"] not in seeds


def test_nbgraders_commands_give_no_feedback_on_unmarked_work(class_, grader, tmp_path):
    share(class_, exchange := tmp_path / "exchange")
    for student in ("marked", "unmarked"):
        leave(exchange, student, answered(class_, why="Because."), "2026-03-01 10:00:00")
    teach(class_, "collect", "01")
    grade(class_, grader)
    mark(class_, "marked", 1)
    assert "No feedback for unmarked" in nbgrader(class_.root, "generate_feedback", LESSON).stderr
    mark(class_, "marked", 2)
    assert nbgrader(class_.root, "release_feedback", LESSON).returncode == 0
    pages = [*class_.root.glob("feedback/*/*/*.html"), *exchange.glob("*/feedback/*")]
    assert len(pages) == 2 and all("22 of 25" in path.read_text("utf-8") for path in pages)


def test_a_comment_on_older_work_wants_a_second_look(class_, grader):
    hand_in(class_, "s1", answered(class_, INTEGERS))
    grade(class_, grader)
    mark(class_, "s1", None, "Use float.", cell="calculate_sum-checks")
    hand_in(class_, "s1", answered(class_))
    assert grade(class_, grader)["s1"]["status"] == "needs marking"
    mark(class_, "s1", None, "Use float.", cell="calculate_sum-checks")
    assert scores(class_) == {"s1": ("graded", "20")}


def test_a_blank_or_deleted_notebook_in_submitted_displaces_nothing(class_, grader):
    enrol(class_, "id,email\ns1,one@example.edu\n")
    hand_in(class_, "One@example.edu", answered(class_))
    grade(class_, grader)
    path = class_.folder("submitted", "s1", LESSON) / f"{LESSON}.ipynb"
    for change in (path.unlink, lambda: shutil.copy(class_.handout(LESSON) / path.name, path)):
        change()
        assert scores(class_) == {"s1": ("graded", "20")}
        assert "a + b" in path.read_text("utf-8")


def test_an_empty_answer_is_final_though_the_date_has_moved_and_ids_are_stripped(class_, grader):
    notebook = answered(class_)
    for cell in notebook.cells:
        del cell["id"]
    teach(class_, "due", "01", "2999-01-01")
    hand_in(class_, "s1", notebook)
    assert grade(class_, grader)["s1"]["status"] == "graded"


def test_a_penalty_that_is_no_number_is_named(class_, grader):
    edit(class_.root / "nbgrader_config.py", "percent_per_day = 10", "percent_per_day = '10%'")
    with pytest.raises(UsageError, match="sets a late penalty that cannot be used"):
        teach(class_, "export")
