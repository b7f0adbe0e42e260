"""Reads what is written by hand for a lesson's exercises, and gives their notebook's cells and their manifest.

course/LESSON/lesson.toml       the title and the quiz
course/LESSON/exercises.md      the cells before and after the exercises, with a line that marks their place
course/LESSON/ID/task.md        the cells before the answer
course/LESSON/ID/answer.py      the reference answer, with its starter; answer.txt where it is a folder
course/LESSON/ID/after.md       optional: cells after the answer, such as a written question
course/LESSON/ID/exercise.toml  the title, the place in the order, the points and the hints
"""

import re
from collections import Counter
from pathlib import Path

import tomlkit
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from tomlkit.exceptions import TOMLKitError

from mcplings.authoring.cells import from_markdown, read_markdown
from mcplings.base.errors import UsageError
from mcplings.course.answers import MAX_ANSWER_BYTES, grading_of, read_text
from mcplings.course.catalog import MAX_MANIFEST_BYTES, TEST_CELL_SUFFIX
from mcplings.course.regions import BEGIN, END

PLACE = "<!-- The exercises go here. -->"
GRADING = {"schema_version": 3, "task": False, "grade": False, "solution": False, "locked": False}


def read_exercises(folder: Path) -> tuple[list[NotebookNode], tomlkit.TOMLDocument]:
    frame, manifest = folder / "exercises.md", read_toml(folder / "lesson.toml")
    before, place, after = read_text(frame, MAX_MANIFEST_BYTES).partition(PLACE)
    if not place:
        raise UsageError(f"{frame} needs the line {PLACE}")
    if "exercises" in manifest:
        raise UsageError(f"{folder / 'lesson.toml'} cannot list exercises. Each has a folder, with its exercise.toml.")
    entries = {exercise: _read_entry(exercise / "exercise.toml") for exercise in exercise_folders(folder)}
    orders = {exercise: _pop_number(entry, "order", exercise) for exercise, entry in entries.items()}
    cells, tables = from_markdown(before), tomlkit.table(is_super_table=True)
    for exercise in sorted(entries, key=orders.__getitem__):
        cells += _cells(exercise, _pop_number(entries[exercise], "points", exercise))
        tables[exercise.name] = tomlkit.table()
        tables[exercise.name].update(entries[exercise])
    if tables:
        manifest["exercises"] = tables
    cells += from_markdown(after)
    for name, count in Counter(grading_of(cell).get("grade_id") for cell in cells).items():
        if name and count > 1:
            raise UsageError(f"{count} cells have the grade_id {name!r}. Give each its own.")
    return cells, manifest


def exercise_folders(folder: Path) -> list[Path]:
    names = ("exercise.toml", "answer.py", "answer.txt", "task.md")
    found = sorted({path.parent for name in names for path in folder.glob(f"[!.]*/{name}")})
    for exercise in found:
        if not re.fullmatch(r"[\w-]+", exercise.name, re.ASCII):  # As nbgrader asks of a grade id.
            raise UsageError(f"Rename {exercise}: it gives the exercise's id, which holds only letters, digits and _.")
    return found


def next_order(folder: Path) -> int:
    """For the exercise in this folder to come last in its lesson."""
    others = [each for each in exercise_folders(folder.parent) if each != folder]
    orders: list[int] = [read_toml(each / "exercise.toml").unwrap()["order"] for each in others]
    return max(orders, default=0) + 1


def read_toml(path: Path, without: str = "") -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(read_text(path, MAX_MANIFEST_BYTES).removeprefix(without))
    except TOMLKitError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None


def answer_cell(name: str, program: str) -> NotebookNode:
    grading = GRADING | {"grade_id": name, "solution": True}
    return new_code_cell(f"%%exercise {name}\n{program}".rstrip(), metadata={"nbgrader": grading})


def test_cell(name: str, points: float) -> NotebookNode:
    grading = GRADING | {"grade_id": name + TEST_CELL_SUFFIX, "grade": True, "locked": True, "points": points}
    source = f"%verify {name}\n### BEGIN HIDDEN TESTS\n%verify {name} --all\n### END HIDDEN TESTS"
    return new_code_cell(source, metadata={"nbgrader": grading})


def find_test_cell(cells: list[NotebookNode], name: str) -> NotebookNode | None:
    return next((cell for cell in cells if grading_of(cell).get("grade_id") == name + TEST_CELL_SUFFIX), None)


def _cells(exercise: Path, points: float) -> list[NotebookNode]:
    after = read_markdown(exercise / "after.md") if (exercise / "after.md").exists() else []
    if own := find_test_cell(after, exercise.name):
        own.metadata["nbgrader"]["points"] = points
    else:
        after.insert(0, test_cell(exercise.name, points))
    answer = exercise / "answer.txt" if (exercise / "answer.txt").exists() else exercise / "answer.py"
    return [*read_markdown(exercise / "task.md"), answer_cell(exercise.name, _program(answer)), *after]


def _program(path: Path) -> str:
    """A misspelt marker would hand the solution to the learner, or hide the rest of the starter."""
    program, opened = read_text(path, MAX_ANSWER_BYTES), 0
    for number, line in enumerate(map(str.strip, program.split("\n")), start=1):
        if line == END and not opened:
            raise UsageError(f"{path}, line {number}: no {BEGIN} comes before this.")
        if line == BEGIN and opened:
            break
        if line in (BEGIN, END):
            opened = number if line == BEGIN else 0
    if opened:
        raise UsageError(f"{path}, line {opened}: no {END} closes this region.")
    return program


def _read_entry(path: Path) -> tomlkit.TOMLDocument:
    entry = read_toml(path)
    hints = entry.unwrap().get("hints", [])
    if not isinstance(hints, list) or not all(isinstance(hint, str) for hint in hints):
        raise UsageError(f"{path} needs a list of texts for `hints`.")
    return entry


def _pop_number(entry: tomlkit.TOMLDocument, key: str, exercise: Path) -> float:
    value = entry.unwrap().get(key)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < float("inf"):
        raise UsageError(f"{exercise / 'exercise.toml'} needs a number, 0 or more, for `{key}`.")
    del entry[key]
    return value
