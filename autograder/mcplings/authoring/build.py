"""Builds a lesson's notebooks from its text in course/, or its text from a notebook that was edited.

A hidden file beside each lesson's solutions holds the digest of what the last build left. So the build knows which
side has changed since, and never writes over an edit.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Literal

import tomlkit
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from mcplings.authoring import edits
from mcplings.authoring.cells import (
    content,
    digest,
    inherit,
    read_markdown,
    read_notebook,
    write_if_changed,
    write_notebook,
    written,
)
from mcplings.authoring.outputs import execute, stale_cells
from mcplings.authoring.source import exercise_folders, read_exercises, read_toml
from mcplings.base.errors import UsageError
from mcplings.course.answers import read_text
from mcplings.course.catalog import CONFIG_FILE, MAX_MANIFEST_BYTES, SEED_FILE, Course, Lesson

Side = Literal["text", "notebook"]
NOTE_ID = "generated"
NOTE = "<sub>Generated from `course/{id}/` by `mcplings build`. The copy in your workspace is yours to change.</sub>"
HEADER = "# Generated from course/{id}/ by `mcplings build`.\n"


def authored_course(root: Path) -> Course:
    """With the lessons that are not built yet."""
    course = Course(root)
    new = {path.parent.name for path in root.glob("course/*/lesson.toml")} - {lesson.id for lesson in course.lessons}
    course.lessons = sorted([*course.lessons, *(Lesson(name, root) for name in new)], key=lambda lesson: lesson.id)
    return course


def current_course(root: Path) -> Course:
    """The course, once its solutions/ and its text agree."""
    for lesson in authored_course(root).lessons:
        build_solutions(lesson)
    return Course(root)


def build_solutions(lesson: Lesson, keep: Side | None = None) -> list[Path]:
    """The notebook with the reference answers, and the manifest beside it. Gives what it changed."""
    notebook, path = read_notebook(lesson.source), lesson.source.with_name("lesson.toml")
    stored = _authored(notebook)
    built = _digest(stored, read_toml(path)) if lesson.source.exists() and path.exists() else None
    text = read_exercises(lesson.text) if (lesson.text / "exercises.md").exists() or not built else None
    stamp, changed = lesson.source.with_name(".exercises.sha256"), []

    if _newer(lesson.source, stamp, text and _digest(*text), built, keep) == "notebook":
        manifest = read_text(path, MAX_MANIFEST_BYTES).removeprefix(HEADER.format(id=lesson.id))
        edits.take_exercises(lesson, stored, tomlkit.parse(manifest))
        write_if_changed(stamp, f"{built} {_digest(*read_exercises(lesson.text))}\n")
        return [lesson.text]
    if text and (keep or stamp_of(stamp) != [built, _digest(*text)]):
        _refuse_doubles(lesson)
        notebook.cells = inherit(text[0], stored) + _note(lesson)
        changed += [lesson.source] * write_notebook(lesson.source, notebook)
        changed += [path] * write_if_changed(path, HEADER.format(id=lesson.id) + tomlkit.dumps(text[1]))
        write_if_changed(stamp, f"{_digest(*text)} {_digest(*text)}\n")
    return changed


def build_lesson(lesson: Lesson, keep: Side | None = None, run: bool = False) -> list[Path]:
    """The notebook to read. It is run if its code has changed, and an output that says the same as before stays."""
    path, text_path = lesson.root / lesson.lesson_notebook, lesson.text / "lesson.md"
    if not path.exists() and not text_path.exists():
        return []
    notebook, stamp, changed = read_notebook(path), lesson.source.with_name(".lesson.sha256"), []
    stored = _authored(notebook)
    text = _digest(read_markdown(text_path)) if text_path.exists() else None
    if _newer(path, stamp, text, _digest(stored) if path.exists() else None, keep) == "notebook":
        edits.take_lesson(lesson, stored)
        changed, run = [text_path], True
    cells = read_markdown(text_path)
    notebook.cells = inherit(cells, stored) + _note(lesson)
    if run or _code(cells) != _code(stored):
        fresh = execute(notebook, lesson.lesson_notebook)
        for place in stale_cells(notebook, fresh):
            notebook.cells[place].outputs = fresh.cells[place].outputs
    for cell in notebook.cells:
        for counted in (cell, *cell.get("outputs", [])):
            if "execution_count" in counted:
                counted.execution_count = None  # Or one new cell would change all those after it.
    changed += [path] * write_notebook(path, notebook)
    write_if_changed(stamp, f"{_digest(cells)} {_digest(cells)}\n")
    return changed


def build_exercises(root: Path, lessons: list[Lesson]) -> list[Path]:
    """nbgrader makes the learner's notebooks. A class makes its own at each release, with its gradebook."""
    if is_class(root):
        return []
    with tempfile.TemporaryDirectory() as scratch:
        for lesson in lessons:
            shutil.copytree(lesson.source.parent, Path(scratch, "solutions", lesson.id))
        shutil.copy(root / CONFIG_FILE, scratch)
        command = [sys.executable, "-m", "nbgrader", "generate_assignment", "*", "--no-db", "--quiet"]
        done = subprocess.run(command, cwd=scratch, capture_output=True, encoding="utf-8", errors="replace")
        if done.returncode:
            raise UsageError(f"nbgrader cannot make the learner's notebook:\n{done.stderr.strip()}")
        changed = []
        for made in sorted(path for path in Path(scratch, "exercises").rglob("*") if path.is_file()):
            target = root / made.relative_to(scratch)
            if not target.exists() or target.read_bytes() != made.read_bytes():
                target.parent.mkdir(parents=True, exist_ok=True)
                changed.append(Path(shutil.copyfile(made, target)))
    return changed


def is_class(root: Path) -> bool:
    return (root / SEED_FILE).is_file()


def stamp_of(path: Path) -> list[str]:
    """The digests of the notebook and of the text."""
    return read_text(path, MAX_MANIFEST_BYTES).split() if path.exists() else []


def _newer(notebook: Path, stamp: Path, text: str | None, built: str | None, keep: Side | None) -> Side:
    last = stamp_of(stamp)
    if built is None or text == built or last == [built, text]:
        return "text"
    if text is None:
        return "notebook"
    if keep:
        return keep
    if last[:1] == [built]:
        return "text"
    if last[1:] == [text]:
        return "notebook"
    raise UsageError(
        f"{notebook} and its text in course/ have both changed since the last build. Make the same changes in one "
        f"of them, and run `mcplings build {notebook.stem} --keep text`, or `--keep notebook`."
    )


def _refuse_doubles(lesson: Lesson) -> None:
    for folder in exercise_folders(lesson.text):
        for other in lesson.root.glob(f"course/*/{folder.name}/exercise.toml"):
            if other.parent != folder:
                raise UsageError(f"{folder} and {other.parent} have the same id. Rename one of them.")


def _digest(cells: list[NotebookNode], manifest: tomlkit.TOMLDocument | None = None) -> str:
    values = manifest.unwrap() if manifest else {}
    return digest([[content(cell) for cell in cells], values, list(values.get("exercises", ()))])[:16]


def _authored(notebook: NotebookNode) -> list[NotebookNode]:
    return written(cell for cell in notebook.cells if cell.get("id") != NOTE_ID)


def _code(cells: list[NotebookNode]) -> list[str]:
    return [content(cell)["source"] for cell in cells if cell.cell_type == "code"]


def _note(lesson: Lesson) -> list[NotebookNode]:
    """A class has none: its teacher may write in the notebooks, and its students have no text to go to."""
    return [] if is_class(lesson.root) else [new_markdown_cell(NOTE.format(id=lesson.id), id=NOTE_ID)]
