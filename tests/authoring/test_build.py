"""`mcplings build`: small diffs, and no edit lost on either side."""

import contextlib
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from classroom.school import edit, run
from hypothesis import given
from hypothesis import strategies as st
from mcplings.authoring.build import build_solutions
from mcplings.authoring.cells import content, from_markdown, to_markdown
from mcplings.base.errors import UsageError
from mcplings.course.catalog import KIT, Course, Lesson
from mcplings.course.parts import parts_of
from nbformat.v4 import new_code_cell, new_markdown_cell

FIRST = "01_first_server"
WRITTEN = {"grade_id": "why", "points": 5, "grade": True, "solution": True, "locked": False, "schema_version": 3}


@pytest.fixture
def lesson(tmp_path):
    """The first lesson, in a class. There no nbgrader is started, which keeps these tests quick."""
    lesson = Lesson(FIRST, tmp_path / "Tom's lớp [1] 100%")
    for folder in (f"course/{FIRST}", f"solutions/{FIRST}", "lessons"):
        shutil.copytree(KIT / folder, lesson.root / folder)
    (lesson.root / "nbgrader_config.py").touch()
    (lesson.root / "private-seed.txt").write_text("1", encoding="utf-8")
    lesson.source.unlink()
    run(lesson.root, "build")
    return lesson


def files(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def cells(path):
    return {cell.id: cell for cell in nbformat.read(path, as_version=4).cells}


def exercise(lesson, name):
    return Course(lesson.root).exercise(name)


@contextlib.contextmanager
def in_jupyterlab(path):
    notebook = nbformat.read(path, as_version=4)
    yield notebook.cells
    nbformat.write(notebook, path)


def test_a_second_build_changes_nothing(lesson):
    before = files(lesson.root)
    assert run(lesson.root, "build") == ""
    assert files(lesson.root) == before


def test_one_sentence_changes_one_line_and_a_new_cell_changes_no_other(lesson):
    path = lesson.root / lesson.lesson_notebook
    lines, before = path.read_text("utf-8").splitlines(), cells(path)
    edit(lesson.text / "lesson.md", "That is a whole server,", "That is a complete server,")
    run(lesson.root, "build")
    changed = [new for old, new in zip(lines, path.read_text("utf-8").splitlines(), strict=True) if old != new]
    assert len(changed) == 1 and "That is a complete server," in changed[0]

    edited = cells(path)
    assert list(edited) == list(before)
    edit(lesson.text / "lesson.md", "# 1. Your first server\n", "A foreword.\n\n\n# 1. Your first server\n")
    run(lesson.root, "build")
    assert list(cells(path).values())[1:] == list(edited.values())


def test_a_copied_folder_is_a_new_exercise(lesson):
    shutil.copytree(lesson.text / "calculate_sum", lesson.text / "multiply")
    edit(lesson.text / "multiply/answer.py", "a + b", "a * b")
    edit(lesson.text / "multiply/exercise.toml", "order = 1\npoints = 10", "order = 1.5\npoints = 4")
    before = cells(lesson.source)
    run(lesson.root, "build")
    assert [each.id for each in Course(lesson.root).exercises] == ["calculate_sum", "multiply", "quiet_stdout"]
    new = exercise(lesson, "multiply")
    assert (new.points, len(new.hints), "a * b" in new.solution, "a * b" in new.starter) == (4, 3, True, False)
    assert before.items() <= cells(lesson.source).items()
    with pytest.raises(UsageError, match="multiply has no checks yet.*test_multiply.py"):
        run(lesson.root, "prove", "multiply")


def test_text_as_windows_saves_it_builds_the_same(lesson):
    before = files(lesson.root / "solutions")
    for path in [*lesson.text.rglob("*.md"), *lesson.text.rglob("*.toml"), *lesson.text.rglob("answer.py")]:
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert run(lesson.root, "build") == ""
    assert files(lesson.root / "solutions") == before


def test_edits_in_jupyterlab_come_back_to_the_text_and_outlast_a_later_build(lesson):
    edit(lesson.text / "calculate_sum/exercise.toml", "points = 10", "points = 10 # Agreed in May.")
    with in_jupyterlab(lesson.source) as notebook:
        notebook[3].source = notebook[3].source.replace("a + b", "b + a")
        notebook[7].metadata.nbgrader.points = 7
        notebook[5:5] = [new_markdown_cell("Why?"), new_markdown_cell("Because.", metadata={"nbgrader": WRITTEN})]
    edit(lesson.source.with_name("lesson.toml"), "A tool that adds", "Adding")
    saved = lesson.source.read_bytes()
    run(lesson.root, "build")
    assert lesson.source.read_bytes() == saved, "it may be open"
    assert "b + a" in (lesson.text / "calculate_sum/answer.py").read_text("utf-8")
    assert "Agreed in May" in (lesson.text / "calculate_sum/exercise.toml").read_text("utf-8")

    before = cells(lesson.source)
    edit(lesson.text / "exercises.md", "Run this cell first.", "Begin here.")
    run(lesson.root, "build")
    assert list(cells(lesson.source).values())[1:] == list(before.values())[1:]
    assert (exercise(lesson, "calculate_sum").title, exercise(lesson, "quiet_stdout").points) == ("Adding", 7)


@pytest.mark.parametrize(("keep", "kept", "other"), [("text", "b + a", "sum("), ("notebook", "sum(", "b + a")])
def test_edits_on_both_sides_stop_the_build_and_neither_is_lost(lesson, keep, kept, other):
    edit(lesson.text / "calculate_sum/answer.py", "a + b", "b + a")
    edit(lesson.source, "return a + b", "return sum([a, b])")
    before = files(lesson.root)
    with pytest.raises(UsageError, match="have both changed"):
        run(lesson.root, "build")
    assert files(lesson.root) == before

    run(lesson.root, "build", "--keep", keep)
    assert f"return {kept}" in exercise(lesson, "calculate_sum").solution
    assert f"return {kept}" in (lesson.text / "calculate_sum/answer.py").read_text("utf-8")
    assert f"return {other}".encode() in b"".join(files(lesson.root / "overwritten").values())


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("exercises.md", "<!-- The exercises go here. -->", "", "exercises.md needs the line"),
        ("calculate_sum/exercise.toml", "points = 10", 'points = "ten"', "needs a number, 0 or more, for `points`"),
        ("calculate_sum/exercise.toml", "order = 1", "", "for `order`"),
        ("calculate_sum/exercise.toml", "order = 1", "order =", "exercise.toml is not valid TOML"),
        ("calculate_sum/exercise.toml", "hints = [", "hints = [3, ", "a list of texts for `hints`"),
        ("calculate_sum/answer.py", "### END SOLUTION", "", "answer.py, line 6: no ### END SOLUTION"),
        ("calculate_sum/answer.py", "### BEGIN SOLUTION", "### BEGIN SOLUTON", "line 12: no ### BEGIN SOLUTION"),
        ("exercises.md", "```python", '```python nbgrader={"grade_id": "quiet_stdout"}', "2 cells have the grade_id"),
        ("lesson.toml", "correct = true, ", "", "exactly one option"),
    ],
)
def test_a_mistake_in_the_text_is_named_and_nothing_is_written(lesson, file, old, new, cause):
    edit(lesson.text / file, old, new)
    before = files(lesson.root)
    with pytest.raises(UsageError, match=cause):
        run(lesson.root, "build")
    assert files(lesson.root) == before


def test_a_mistake_made_in_the_notebook_is_fixed_there(lesson):
    before = files(lesson.text)
    edit(lesson.source, '"### BEGIN SOLUTION', '"### BEGIN SOLUTON')
    with pytest.raises(UsageError, match=r"Fix what you edited in .*: calculate_sum.answer.py, line 12"):
        run(lesson.root, "build")
    assert files(lesson.text) == before
    edit(lesson.source, "SOLUTON", "SOLUTION")
    assert run(lesson.root, "build") == ""


def test_an_id_is_used_once_and_a_lesson_with_submissions_keeps_its_graded_cells(lesson):
    shutil.copytree(lesson.text, lesson.text.with_name("week_2"))
    with pytest.raises(UsageError, match="have the same id"):
        build_solutions(Lesson("week_2", lesson.root))
    shutil.rmtree(lesson.text.with_name("week_2"))

    (lesson.root / "submitted/s1" / FIRST).mkdir(parents=True)
    shutil.rmtree(lesson.text / "quiet_stdout")
    with pytest.raises(UsageError, match=r"has submissions.*\(quiet_stdout, quiet_stdout-checks\)"):
        run(lesson.root, "build")


LINES = ["Prose.", "", "# Title", "---", "```sh\nls\n```", "```python\nx = 1\n```", "```\nplain\n```", "    x", "é 课"]
CODE = ["x = 1", "", "%%bash\nls", "%quiz 01", "!ls", 's = """\n```json\n{}\n```\n"""', "# %%", "    y"]


def sources(lines):
    return st.lists(st.sampled_from(lines), min_size=1, max_size=4).map("\n".join).filter(str.strip)


@given(st.lists(sources(LINES).map(new_markdown_cell) | sources(CODE).map(new_code_cell), min_size=1, max_size=4))
def test_cells_survive_as_markdown(notebook):
    assert list(map(content, from_markdown(to_markdown(notebook)))) == list(map(content, notebook))


def test_only_a_python_fence_is_a_cell():
    found = from_markdown("Run:\n\n```sh\nls notes\n```\n\n```python\nx = 1\n```\n")
    assert [(cell.cell_type, cell.source) for cell in found] == [
        ("markdown", "Run:\n\n```sh\nls notes\n```"),
        ("code", "x = 1"),
    ]


@pytest.mark.sweep
def test_a_class_of_version_1_keeps_all_that_its_teacher_wrote(tmp_path):
    """`teach init` and `new-exercise` of version 1 made it, with a written question, a picture and a data file."""
    with zipfile.ZipFile(Path(__file__).with_name("class-v1.zip")) as archive:
        archive.extractall(tmp_path)
    before, notebook = files(tmp_path), tmp_path / "solutions/week_3/week_3.ipynb"
    (tmp_path / "solutions/parts.toml").write_text('[[part]]\nfirst = "01"\ntitle = "Mine"\n', encoding="utf-8")
    proved, notice = run(tmp_path, "prove", "word_count").splitlines()
    assert proved == "✓ word_count" and "not traced" in notice
    run(tmp_path, "build")

    after, homes = files(tmp_path), {each.id: each.lesson.id for each in Course(tmp_path).exercises}
    assert list(homes) == ["calculate_sum", "quiet_stdout", "more_words", "word_count"]
    for name, data in before.items():
        if name.startswith("tests/answers/"):
            _, _, id_, file = name.split("/")
            assert after[f"course/{homes[id_]}/{id_}/proof/{file}"] == data
        elif name.startswith("solutions/"):
            assert after[name] == data
    assert not (tmp_path / "tests").exists()
    assert [part.title for part in parts_of(Course(tmp_path))] == ["Part 1: Mine"]

    written = [cell for cell in cells(notebook).values() if cell.source]
    edit(tmp_path / "course/week_3/word_count/task.md", "Count the words", "Words")
    run(tmp_path, "teach", "release", "week_3")
    written[2].source = written[2].source.replace("Count the words", "Words")
    assert list(cells(notebook).values()) == written
    handed_out = files(tmp_path / "exercises/week_3")
    assert b"## Words" in handed_out["week_3.ipynb"] and "poem.txt" in handed_out
    assert not [name for name in handed_out if name.startswith(".")]
