"""A student hands in, as a file or through the exchange."""

import hashlib
import json
import shutil

import pytest
from classroom.school import LESSON, answered, grade, nbgrader, run, share, teach
from mcplings.base.errors import UsageError


@pytest.fixture
def home(class_, tmp_path):
    shutil.copytree(class_.handout(LESSON), tmp_path / "home" / LESSON)
    return tmp_path / "home"


def save(home, notebook, name=LESSON):
    (home / LESSON / f"{name}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")


def test_unanswered_and_unsaved_work_is_pointed_out_first(class_, home):
    (home / LESSON / "answers").mkdir()
    (home / LESSON / "answers/calculate_sum.py").write_text("print('ran, and not saved')\n", encoding="utf-8")
    said = run(home, "submit", "1", status=1)
    assert "calculate_sum: the saved notebook differs" in said
    assert "quiet_stdout: not answered" in said and "why_stderr: the written answer is empty" in said
    assert not (home / LESSON / "hand-in").exists()

    said = run(home / LESSON, "submit", LESSON, "--yes")
    packed = (home / LESSON / "hand-in" / f"{LESSON}.ipynb").read_bytes()
    assert packed == (home / LESSON / f"{LESSON}.ipynb").read_bytes()
    assert hashlib.sha256(packed).hexdigest() in said and "not handed in until you upload" in said


def test_the_kits_own_notebook_can_be_handed_in(workspace):
    assert "calculate_sum: not answered" in run(workspace.root, "submit", "01", "--yes")
    assert (workspace.root / f"exercises/{LESSON}/hand-in/{LESSON}.ipynb").is_file()


def test_nothing_to_hand_in(tmp_path):
    with pytest.raises(UsageError, match="Found no notebook"):
        run(tmp_path, "submit", "01")


def test_through_the_exchange(class_, grader, tmp_path):
    exchange, home = tmp_path / "exchange", tmp_path / "home"
    share(class_, exchange)
    teach(class_, "release", "01")
    shutil.copytree(exchange / "mcp101/outbound", home)
    (home / "nbgrader_config.py").write_text("c.CourseDirectory.student_id = 's1'", encoding="utf-8")
    save(home, answered(class_, ("a + b", "0"), why="First try."))
    run(home, "submit", "01")
    teach(class_, "collect", "01")  # One account for all, as in containers, is no cause for a warning.
    teach(class_, "due", "01", "2999-03-01T12:00Z")
    save(home, answered(class_), name="renamed")
    (home / LESSON / f"{LESSON}.ipynb").unlink()
    receipt = run(home, "submit", "01", "--yes")

    linked = exchange / f"mcp101/inbound/s2+{LESSON}+2027-03-01 10:00:00 UTC+x"
    linked.mkdir()
    (linked / f"{LESSON}.ipynb").symlink_to(class_.course.lesson(LESSON).source)
    assert "was left out: it is a link" in teach(class_, "collect", "01", status=1)
    assert {name: row["score"] for name, row in grade(class_, grader).items()} == {"s1": 20, "s2": None}
    assert "The class's due date is Friday 2999-03-01" in receipt
    folder = class_.folder("submitted", "s1", LESSON)
    assert hashlib.sha256((folder / f"{LESSON}.ipynb").read_bytes()).hexdigest() in receipt
    assert (folder / "timestamp.txt").read_text("utf-8") in (home / LESSON / "receipts.txt").read_text("utf-8")

    teach(class_, "feedback", "01")
    nbgrader(home, "fetch_feedback", LESSON, "--course=mcp101", f"--Exchange.root={exchange}")
    (page,) = home.glob(f"{LESSON}/feedback/*/*.html")
    assert "20 of 25 points" in page.read_text("utf-8")

    shutil.rmtree(exchange)
    with pytest.raises(UsageError, match="Nothing was handed in.*--file"):
        run(home, "submit", "01", "--yes")
