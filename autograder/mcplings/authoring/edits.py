"""Takes a notebook that was written or edited in JupyterLab back into course/. It is `source` in reverse."""

import os
import tempfile
from pathlib import Path

import tomlkit
from nbformat import NotebookNode

from mcplings.authoring.cells import content, from_markdown, to_markdown, write_if_changed
from mcplings.authoring.source import PLACE, exercise_folders, find_test_cell, read_exercises, read_toml, test_cell
from mcplings.base.errors import UsageError
from mcplings.course.answers import MAGIC, as_file, grading_of
from mcplings.course.catalog import TEST_CELL_SUFFIX, Lesson
from mcplings.course.folders import is_folder

OWN_FILES = ("task.md", "answer.py", "answer.txt", "after.md", "exercise.toml")


class CannotBeText(UsageError):
    """The notebook lacks something that its text would need. Nothing was written."""


def files_of(lesson: Lesson) -> list[Path]:
    """Those that `take_exercises` may replace or delete."""
    paths = [folder / name for folder in exercise_folders(lesson.text) for name in OWN_FILES]
    return [path for path in [lesson.text / "exercises.md", lesson.text / "lesson.toml", *paths] if path.exists()]


def take_lesson(lesson: Lesson, cells: list[NotebookNode]) -> list[Path]:
    return write_if_changed(lesson.text / "lesson.md", _markdown(cells, lesson.root / lesson.lesson_notebook))


def take_exercises(lesson: Lesson, cells: list[NotebookNode], manifest: tomlkit.TOMLDocument) -> list[Path]:
    entries = manifest.pop("exercises", {})
    answers = {name: _answer_place(lesson, cells, name) for name in entries}
    names = sorted(answers, key=answers.__getitem__)
    last = len(cells) - (cells[-1].cell_type == "markdown" and not grading_of(cells[-1])) if names else len(cells)
    bounds, files = [*(_task_start(cells, answers[name]) for name in names), last], {}

    for order, name in enumerate(names, start=1):
        folder, answer = lesson.text / name, cells[answers[name]]
        after = cells[answers[name] + 1 : bounds[order]]
        if (test := find_test_cell(after, name)) is None:
            raise CannotBeText(
                f"{lesson.source} has no test cell with the id {name}{TEST_CELL_SUFFIX} under its answer."
            )
        points = grading_of(test).get("points", 0)
        if content(after[0]) == content(test_cell(name, points)):
            del after[0]
        files[folder / "task.md"] = _markdown(cells[bounds[order - 1] : answers[name]], lesson.source)
        program = as_file(MAGIC.sub("", answer.source))
        files[folder / ("answer.txt" if is_folder(program) else "answer.py")] = program
        numbers = {"order": order, "points": points}
        values = {"title": name} | numbers | dict(entries[name].items()) | numbers
        files[folder / "exercise.toml"] = _toml(folder / "exercise.toml", values)
        if after:
            files[folder / "after.md"] = _markdown(after, lesson.source)
    frame = [_markdown(cells[: bounds[0]], lesson.source), PLACE + "\n", _markdown(cells[last:], lesson.source)]
    files[lesson.text / "exercises.md"] = "\n".join(filter(None, frame))
    files[lesson.text / "lesson.toml"] = tomlkit.dumps(manifest).strip() + "\n"

    _try_out(lesson, files)
    for path in set(files_of(lesson)) - files.keys():
        path.unlink()
    return [wrote for path, text in files.items() for wrote in write_if_changed(path, text)]


def _try_out(lesson: Lesson, files: dict[Path, str]) -> None:
    """A mistake stays in the notebook, where it was made and will be fixed."""
    with tempfile.TemporaryDirectory() as scratch:
        for path, text in files.items():
            draft = Path(scratch, path.relative_to(lesson.text))
            draft.parent.mkdir(exist_ok=True)
            draft.write_bytes(text.encode())
        try:
            read_exercises(Path(scratch))
        except UsageError as error:
            cause = str(error).replace(scratch + os.sep, "")
            raise UsageError(f"Fix what you edited in {lesson.source.parent}. As text, it gives: {cause}") from None


def _answer_place(lesson: Lesson, cells: list[NotebookNode], name: str) -> int:
    for place, cell in reversed(list(enumerate(cells))):
        if (magic := MAGIC.match(cell.source)) and magic[1] == name:
            if grading_of(cell).get("grade_id") != name:
                raise CannotBeText(f'In {lesson.source}, make the cell of {name} an "Autograded answer" with that id.')
            return place
    raise CannotBeText(f"{lesson.source} has no cell that starts with %%exercise {name}.")


def _task_start(cells: list[NotebookNode], answer: int) -> int:
    """A task is the prose above its answer, from the nearest heading on."""
    start = answer
    while start and cells[start - 1].cell_type == "markdown" and not grading_of(cells[start - 1]):
        start -= 1
        if cells[start].source.startswith("#"):
            break
    return start


def _markdown(cells: list[NotebookNode], notebook: Path) -> str:
    text = to_markdown(cells) if cells else ""
    again = [content(cell) for cell in from_markdown(text)]
    for place, cell in enumerate(cells):
        if again[place : place + 1] != [content(cell)]:
            raise CannotBeText(
                f"Markdown cannot hold the cell of {notebook} that starts with {cell.source[:40]!r}. "
                "Look for a ``` that is not closed."
            )
    return text


def _toml(path: Path, values: dict[str, object]) -> str:
    """With the comments that the file has."""
    document = read_toml(path) if path.exists() else tomlkit.document()
    for key in set(document) - set(values):
        del document[key]
    document.update({key: value for key, value in values.items() if document.get(key) != value})
    return tomlkit.dumps(document)
