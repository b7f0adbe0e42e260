"""What a student gets works for them, and holds nothing secret."""

import json
import zipfile

import pytest
from classroom.school import LESSON, MARKER, POINTS, answered, edit, nbgrader, run, share, teach
from mcplings.base.errors import UsageError
from mcplings.classroom.bundle import write_support
from mcplings.course.answers import read_cells
from mcplings.course.catalog import KIT, Course


@pytest.fixture
def unzipped(class_, tmp_path):
    with zipfile.ZipFile(class_.root / "outbox" / f"{LESSON}.zip") as archive:
        archive.extractall(tmp_path / "home")
    return tmp_path / "home" / LESSON


def handed_out(class_):
    return {path: path.read_bytes() for path in class_.handout(LESSON).rglob("*") if path.is_file()}


def test_students_see_the_due_date_wherever_it_was_set(class_, tmp_path):
    share(class_, tmp_path / "exchange")
    teach(class_, "release", "01")

    def notes():
        with zipfile.ZipFile(class_.root / "outbox" / f"{LESSON}.zip") as archive:
            copies = [archive.read(f"{LESSON}/{LESSON}.ipynb")]
        copies.append((tmp_path / f"exchange/mcp101/outbound/{LESSON}/{LESSON}.ipynb").read_bytes())
        assert not any(b"best score" in copy for copy in copies)
        (note,) = {"".join(json.loads(copy)["cells"][0]["source"]) for copy in copies}
        return note

    assert "due" not in notes()
    teach(class_, "due", "01", "2027-03-01")
    assert "due Monday 2027-03-01 at 23:59 UTC" in notes()
    class_.gradebook.update_or_create_assignment(LESSON, duedate="2027-03-03 12:00:00 UTC")
    assert "2027-03-0" in notes() and "2027-03-01" not in notes()


def test_it_holds_no_solution_hidden_check_or_seed(class_, unzipped):
    text = "\n".join(path.read_text("utf-8") for path in unzipped.rglob("*") if path.is_file())
    assert "test_two_and_three" in text and "file=sys.stderr" in text, "the visible checks and the hints are there"
    for secret in (MARKER, str(class_.seed), "test_fractions", "test_millions", "SOLUTION", "HIDDEN"):
        assert secret not in text
    with pytest.raises(UsageError, match="no reference answer"):
        run(unzipped, "solution", "calculate_sum")


def test_checks_hints_and_progress_work_in_it(class_, unzipped):
    (unzipped / f"{LESSON}.ipynb").write_text(json.dumps(answered(class_, ("a + b", "5"))), encoding="utf-8")
    said = run(unzipped, "check", "calculate_sum")
    assert "passes its visible checks; your teacher runs more" in said and "points" not in said
    assert "Hint 1 of 3" in run(unzipped, "hint", "quiet_stdout")
    assert json.loads(run(unzipped, "progress", "--json"))["passed"] == ["calculate_sum"]
    assert "not your grade" in run(unzipped, "progress")


@pytest.mark.sweep
@pytest.mark.parametrize("lesson", Course().lessons, ids=lambda lesson: lesson.id)
def test_every_lesson_can_be_released(grader, lesson, tmp_path):
    """write_support raises unless each reference answer passes from the student's folder."""
    write_support(grader, lesson, read_cells(KIT / lesson.exercise_notebook), tmp_path, {})
    for exercise in lesson.exercises:
        sent = tmp_path / "course" / exercise.visible_checks.relative_to(KIT)
        assert sent.read_bytes() == exercise.visible_checks.read_bytes()
    assert len(list(tmp_path.rglob("test_*"))) == len(lesson.exercises)


def test_a_hidden_check_among_the_visible_ones_stops_the_release(class_):
    with class_.course.exercise("calculate_sum").visible_checks.open("a", encoding="utf-8") as file:
        file.write("\n\ndef test_secret(server):\n    pass\n")
    with pytest.raises(UsageError, match="^test_secret is not marked visible"):
        teach(class_, "release", "01")
    assert not any(b"test_secret" in data for data in handed_out(class_).values())


def test_a_teachers_own_exercise_and_private_check_are_proved(class_):
    teach(class_, "new-exercise", "words", "--lesson", "week_1", "--points", 6)
    assert run(class_.root, "prove", "words") == "✓ words\n"
    teach(class_, "new-check", "words")
    assert "no wrong answer is meant to fail test_private" in run(class_.root, "prove", "words", status=1)

    edit(
        class_.root / "autograder/checks/week_1/private/test_words.py",
        'pytest.skip("this check has not been written yet")',
        'call = server.call("count_words", text="")\n    call.expect(not call.is_error, "0", "allow it")',
    )
    with (class_.root / "course/week_1/words/proof/wrong.toml").open("a", encoding="utf-8") as file:
        file.write('\n[empty]\nfails = "test_private"\nedits = [["text.split()", "text.split() or None"]]\n')
    assert run(class_.root, "prove", "words") == "✓ words\n"


@pytest.mark.sweep
def test_a_reference_answer_that_fails_stops_the_release(class_):
    teach(class_, "new-exercise", "words", "--lesson", "01")
    edit(class_.course.lesson(LESSON).source, "len(text.split())", "0")
    before = handed_out(class_)
    with pytest.raises(UsageError, match="^The reference answer to words fails its visible checks"):
        teach(class_, "release", "01")
    refused = nbgrader(class_.root, "generate_assignment", LESSON, "--force")
    assert refused.returncode == 1 and "fails its visible checks" in refused.stderr
    assert handed_out(class_) == before and class_.gradebook.find_assignment(LESSON).max_score == POINTS
