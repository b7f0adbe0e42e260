"""The checks that version 1 copied into a class, and released to students, still give their verdicts."""

import shutil
import zipfile
from pathlib import Path

import pytest
from mcplings.base.errors import UsageError
from mcplings.classroom.bundle import write_support
from mcplings.course.answers import read_cells
from mcplings.course.catalog import KIT, Course
from mcplings.course.released import ReleasedCourse
from mcplings.grading.packed import pack
from mcplings.verdict.report import Report
from mcplings.verdict.text import as_text

TEACHERS_OWN = {
    "01_first_server/test_calculate_sum.py": '''
from pathlib import Path
import pytest, whole
from helpers import used, unused
from mcplings.checking import check, common
from package import inner

TABLE = {}
TABLE.update(a=1)
SECRETS = [name for name in "HIDDEN"]
test_starts = common.starts

@pytest.fixture
def given(): return TABLE["a"]

@check(gate=True, weight=3)
def test_secret(server):
    """Tổng HIDDEN."""
    assert unused(SECRETS, whole.secret, "secret.txt")
    assert server.call("calculate_sum", a=20, b=1).data == 21

@check(visible=True, needs="test_secret")
def test_shown(server, given, shared):
    total = int(Path(__file__).with_name("data.txt").read_text())  # HIDDEN
    assert server.call("calculate_sum", a=used(whole.part, inner.part), b=given + shared).data == total

def test_last(given):
    assert given == 1
''',
    "helpers.py": "def used(*parts): return sum(parts) + LIMIT\ndef unused(*_): return 'HIDDEN', LIMIT\nLIMIT = 3",
    "whole.py": "part = 1\nsecret = 'HIDDEN'",
    "package/__init__.py": "",
    "package/inner.py": "part = 2\nsecret = 'HIDDEN'",
    "conftest.py": "import pytest\n@pytest.fixture\ndef shared(): return 4\ndef other(): return 'HIDDEN'",
    "01_first_server/data.txt": "11",
    "01_first_server/secret.txt": "HIDDEN",
}


@pytest.fixture
def old(tmp_path):
    """`class` has version 1's checks, with today's exercises. `released` has two assignments that it made."""
    with zipfile.ZipFile(Path(__file__).parent / "fixtures/checks-v1.zip") as archive:
        archive.extractall(tmp_path)
    shutil.copytree(KIT / "solutions", tmp_path / "class/solutions")
    return tmp_path


def release(grader, lesson, folder):
    write_support(grader, lesson, read_cells(KIT / lesson.exercise_notebook), folder, {})
    return "".join(path.read_text("utf-8") for path in folder.rglob("*") if path.is_file())


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.*") if path.suffix != ".pyc"}


def verdict(report):
    return report.score, [(check.id, check.status, check.hidden, check.weight) for check in report.checks]


def test_a_teachers_mixed_file_is_split_once_and_no_grade_changes(grader, old):
    checks, exercise = old / "class/autograder/checks", Course(old / "class").exercise("calculate_sum")
    for name, text in TEACHERS_OWN.items():
        (checks / name).parent.mkdir(exist_ok=True)
        (checks / name).write_text(text, encoding="utf-8", newline="\r\n")
    answers = exercise.solution, exercise.solution.replace("a + b", "11"), exercise.solution.replace("a + b", "21")
    before = [verdict(grader.grade(exercise, answer, 1)) for answer in answers]
    assert [score for score, _ in before] == [10, 0, 8]

    sent = release(grader, exercise.lesson, old / "handout")
    assert "def test_shown" in sent and "def test_quiet_at_start" in sent
    assert [word for word in ("HIDDEN", "def test_secret", "test_last", "test_quiet_at_the_end") if word in sent] == []
    assert [verdict(grader.grade(exercise, answer, 1)) for answer in answers] == before
    released = ReleasedCourse(old / "handout").exercise(exercise.id)
    assert [grader.grade(released, answer).passed for answer in answers] == [True, True, False]

    assert "def test_shown" not in exercise.all_checks.read_text("utf-8"), "it has one home"
    backup = old / "class/autograder/checks-before-upgrade/01_first_server/test_calculate_sum.py"
    assert backup.read_text("utf-8") == TEACHERS_OWN["01_first_server/test_calculate_sum.py"]
    split = files_in(checks)
    assert release(grader, exercise.lesson, old / "handout") == sent
    assert files_in(checks) == split


def test_a_file_that_cannot_be_split_stays_as_it_was_and_is_not_sent(grader, old):
    exercise = Course(old / "class").exercise("calculate_sum")
    exercise.all_checks.write_text(
        "from mcplings.checking import check\nSECRET = 1\n"
        "@check(visible=True)\ndef test_it(): assert globals()['SEC' + 'RET']\n"
    )
    assert grader.grade(exercise, "").passed
    before = files_in(old / "class/autograder/checks")
    with pytest.raises(UsageError, match="^The visible checks of calculate_sum could not be moved for you"):
        release(grader, exercise.lesson, old / "handout")
    assert files_in(old / "class/autograder/checks") == before
    assert not list((old / "handout").rglob("*.py"))


@pytest.mark.parametrize("exercise_id", ["stdio_client", "copilot"])
def test_an_assignment_that_a_student_already_has(grader, course, old, exercise_id):
    exercise = course.exercise(exercise_id)
    released = ReleasedCourse(old / "released" / exercise.lesson.id).exercise(exercise_id)
    assert grader.grade(released, exercise.solution).passed
    assert not grader.grade(released, exercise.starter).passed


def test_a_new_release_unzipped_over_an_old_one_takes_its_place(grader, course, old):
    exercise, folder = course.exercise("stdio_client"), old / "released/13_wire"
    release(grader, exercise.lesson, old / "new")
    shutil.copytree(old / "new", folder, dirs_exist_ok=True)
    for stale in ("13_wire/test_stdio_client.py", "clients.py"):
        (folder / "course/autograder/checks" / stale).write_text("raise RuntimeError")
    assert grader.grade(ReleasedCourse(folder).exercise(exercise.id), exercise.solution).passed


def test_packed_checks_are_upgraded_and_keep_their_advice(grader, old):
    exercise = Course(old / "class").exercise("stdio_client")
    results = grader.run(pack(exercise.checks), "import sys\nsys.stdin.read()\n1 / 0", 1)
    assert results[0].kind == "crash" and not results[0].parts["Next"].startswith("fix the line")


def test_a_stored_report_gets_its_kinds():
    common = {"title": "It holds", "hidden": True, "weight": 1}
    stored = [
        common | {"id": "test_a", "status": "skipped", "parts": {"Skipped": "no symlinks"}},
        common | {"id": "test_b", "status": "skipped", "parts": {"Waits": "waits for: It starts"}},
        common | {"id": "cap_on_time", "status": "failed", "parts": {}},
    ]
    report = Report.from_json({"exercise": "weather", "points": 10, "seed": 1, "checks": stored})
    assert [check.kind for check in report.checks] == ["unavailable", "blocked", "cap"]
    assert Report.from_json(report.to_json()) == report


@pytest.mark.sweep
def test_every_lesson_of_an_old_class_is_released_and_graded(grader, old):
    for lesson in Course(old / "class").lessons:
        if (old / "class/autograder/checks" / lesson.id).is_dir():
            sent = release(grader, lesson, old / lesson.id)
            for exercise in lesson.exercises:
                report = grader.grade(exercise, exercise.solution, 1)
                assert report.passed, as_text(report)
                assert f"def {[check.id for check in report.checks if check.hidden][-1]}(" not in sent
