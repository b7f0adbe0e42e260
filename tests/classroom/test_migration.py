"""A class of version 1 opens with all its grades, marks and dates.

The fixture is a class that version 1 graded and marked, cut down to one lesson. Its outbox has that version's export.
"""

import csv
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from classroom.school import LESSON, answered, collect, grade, grades, mark, scores, teach
from mcplings.classroom import migration
from mcplings.classroom.course import ClassCourse


@pytest.fixture
def old(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("fixtures") / "graded-class-v1.zip") as archive:
        archive.extractall(tmp_path / "mcp101")
    with closing(ClassCourse(tmp_path / "mcp101")) as class_:
        yield class_


def as_version_1_had_them(class_):
    with (class_.root / "outbox/grades-plain.csv").open(encoding="utf-8-sig") as file:
        rows = {row["student_id"]: row for row in csv.DictReader(file)}
    # Its two faults: it kept a student who had been removed, and made two of one.
    del rows["removed"]
    rows["JSmith"] = rows.pop("jsmith") | {
        name: rows["JSmith"][name] for name in ("student_id", "last_name", "first_name")
    }
    # It gave no time for work that was not graded.
    rows["broken"]["submitted_utc"], rows["stale"]["submitted_utc"] = "2027-02-28 10:00:00", "2027-03-01 09:00:00"
    return rows


def test_every_grade_is_the_same_and_stays_so_after_a_regrade(old, grader):
    before = as_version_1_had_them(old)
    assert grades(old) == before
    assert old.gradebook.find_assignment(LESSON).duedate.microsecond == 0
    assert old.gradebook.find_comment("calculate_sum", LESSON, LESSON, "overridden").comment == "Close enough."
    assert {path.name for path in (old.backups / "version-1").iterdir()} == {"gradebook.db", "extensions.json"}
    assert len(teach(old, "hand-ins", "01", "marked").splitlines()) == 2

    regraded = grade(old, grader)
    assert regraded["stale"]["seed"] != old.seed, "it came in after feedback"
    assert scores(old, "status", "raw_score")["stale"] == ("needs marking", "22")
    assert grades(old) | {"stale": before["stale"]} == before


def test_the_term_goes_on(old, grader):
    teach(old, "release", "01")
    assert "best score" not in (old.handout(LESSON) / f"{LESSON}.ipynb").read_text("utf-8")
    collect(old, {"markedstudent_500_9000_older.ipynb": answered(old), "missing.ipynb": answered(old)}, status=1)
    teach(old, "hand-ins", "01", "missing", "--time", "2027-03-08")
    grade(old, grader)
    mark(old, "second_look", 3)
    assert [scores(old)[name][1] for name in ("marked", "missing", "second_look")] == ["25.5", "20", "23"]
    teach(old, "feedback", "01")
    with zipfile.ZipFile(old.root / "outbox" / f"{LESSON}-feedback.zip") as archive:
        assert "markedstudent_500_9002_feedback.ipynb" in archive.namelist()


def test_a_migration_that_is_stopped_begins_again(old, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr("mcplings.record.store.Record.declare_ready", stop)
        migration.migrate(old)
    assert grades(old) == as_version_1_had_them(old)


def test_formgraders_form_keeps_the_old_date_even_as_the_first_step(old):
    due = old.gradebook.find_assignment(LESSON).duedate
    old.gradebook.update_or_create_assignment(LESSON, duedate=None)
    assert old.gradebook.find_assignment(LESSON).duedate == due.replace(microsecond=0)
    assert grades(old) == as_version_1_had_them(old)
