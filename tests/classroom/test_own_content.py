"""A teacher's quiz and stand-in, and a repository that is graded on each push."""

import json
import re
import zipfile

import nbformat
import pytest
import yaml
from classroom.school import LESSON, answered, edit, grade, hand_in, run, teach
from mcplings.base.errors import UsageError
from mcplings.course.catalog import KIT
from mcplings.course.released import ReleasedCourse
from support import need_program

QUESTIONS = """
[[quiz]]
id = "one"
question = "Which stream is free?"
options = [{ text = "stdout", why = "SECRET no" }, { text = "stderr", why = "SECRET yes", correct = true }]

[[quiz]]
id = "two"
question = "Who starts the server?"
options = [{ text = "the host", why = "SECRET yes", correct = true }, { text = "the model", why = "SECRET no" }]
"""


def test_a_quiz_counts_and_its_key_stays_with_the_teacher(class_, grader, tmp_path):
    (tmp_path / "mine.toml").write_text(QUESTIONS, encoding="utf-8")
    teach(class_, "quiz", "01")
    teach(class_, "quiz", "01", "--questions", tmp_path / "mine.toml", "--points", 4)
    teach(class_, "release", "01")
    with zipfile.ZipFile(class_.root / "outbox" / f"{LESSON}.zip") as copy:
        text = b"".join(map(copy.read, copy.namelist())).decode()
    assert "Which stream is free?" in text and "SECRET" not in text
    assert not re.search(r'question_\d = \\"[AB]', text)

    typed = {"right": 'question_1 = "b"  # I think\nquestion_2=“A”', "half": 'question_1 = "B"\nquestion_2 = "AB"'}
    for student, letters in (typed | {"blank": 'question_1 = "?"'}).items():
        notebook = nbformat.read(class_.handout(LESSON) / f"{LESSON}.ipynb", as_version=4)
        cell = next(cell for cell in notebook.cells if cell.source.startswith("%%exercise quiz_"))
        cell.source = f"%%exercise quiz_{LESSON}\n{letters}"
        hand_in(class_, student, notebook)
    assert {name: row["score"] for name, row in grade(class_, grader).items()} == {"right": 4, "half": 2, "blank": 0}
    assert class_.gradebook.find_grade(f"quiz_{LESSON}-checks", LESSON, LESSON, "half").score == 2


ASKS_THE_LIBRARY = '''

@check(visible=True, weight=0)
def test_library(server, library):
    """It asks the library."""
    server.call("calculate_sum", a=1, b=2)
    assert [request.path for request in library.requests] == ["/books/1"]
'''


@pytest.mark.sweep
def test_a_teachers_stand_in_goes_with_the_checks(class_, grader, scheduler):
    need_program("bwrap")
    (example,) = re.findall(
        r"```python\n(from mcplings.checking import Reply.*?)```",
        (KIT / "docs/writing-exercises.md").read_text("utf-8"),
        re.S,
    )
    exercise = class_.course.exercise("calculate_sum")
    (folder := exercise.visible_checks.with_name("standins")).mkdir()
    (folder / "library.py").write_text(example, encoding="utf-8")
    exercise.visible_checks.write_text(exercise.visible_checks.read_text("utf-8") + ASKS_THE_LIBRARY, encoding="utf-8")
    edit(exercise.all_checks, "test_stdout_is_clean =", "test_library = visible.test_library\ntest_stdout_is_clean =")
    plain = exercise.solution
    asking = "import httpx, os; httpx.get(os.environ['LIBRARY_URL'] + '/books/1').json()['title']; return a + b"
    edit(exercise.lesson.text / "calculate_sum/answer.py", "    return a + b  #", f"    {asking}  #")
    teach(class_, "release", "01")

    source = plain.replace("return a + b", asking)
    assert grader.grade(ReleasedCourse(class_.handout(LESSON)).exercise(exercise.id), source).passed
    hand_in(class_, "asks", answered(class_, ("return a + b", asking)))
    hand_in(class_, "adds", answered(class_))
    printed = run(class_.root, "grade", "submitted", "--json", "--scheduler", scheduler)
    rows = json.JSONDecoder().raw_decode(printed, printed.index('{"submissions"'))[0]["submissions"]
    failed = {
        row["student"]: [check["id"] for check in row["exercises"][0]["checks"] if check["status"] != "passed"]
        for row in rows
    }
    assert failed == {"asks": [], "adds": ["test_library"]}


def test_a_push_grades_the_students_repository(class_, tmp_path, monkeypatch):
    with zipfile.ZipFile(class_.root / "outbox" / f"{LESSON}.zip") as copy:
        copy.extractall(tmp_path / "clone")
    repository = tmp_path / "clone" / LESSON
    (repository / ".gitignore").write_bytes(b"*.log\r\n.env")
    with pytest.raises(UsageError, match="no password"):
        run(repository, "workflow", "--source", "git+https://me:token@example.com/kit")
    for _ in range(2):
        run(repository, "workflow", "--source", "./the kit's: wheel.whl")
    assert (repository / ".gitignore").read_text("utf-8").split() == ["*.log", ".env", ".mcplings/"]
    (job,) = yaml.safe_load((repository / ".github/workflows/classroom.yml").read_bytes())["jobs"].values()
    assert job["env"] == {"MCPLINGS": "./the kit's: wheel.whl"}

    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    nbformat.write(answered(class_, ("return a + b", "return a - b")), repository / f"{LESSON}.ipynb")
    shown = run(repository, *job["steps"][-1]["run"].split()[1:], status=1).splitlines()
    assert json.loads(shown[-1].rpartition("::")[2])["maxPoints"] == 20 and "calculate_sum: not yet" in "".join(shown)
    nbformat.write(answered(class_), repository / f"{LESSON}.ipynb")
    assert "Points 20/20" in run(repository, "verify")


def test_a_badge_needs_an_answer(workspace, course):
    with pytest.raises(UsageError, match="no answer"):
        run(workspace.root, "verify")
    workspace.save_answer("calculate_sum", course.exercise("calculate_sum").solution)
    shown = run(workspace.root, "verify", status=1)
    assert "calculate_sum: passed" in shown and "quiet_stdout: not yet" in shown and "weather" not in shown
    assert workspace.progress.attempts() == []
