"""Builds a lesson's notebooks from its text in course/, or its text from a notebook that was edited."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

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
from mcplings.authoring.stamp import Side, Stamp, winner
from mcplings.base.errors import UsageError
from mcplings.base.files import keep_copy
from mcplings.course.answers import grading_of
from mcplings.course.catalog import CONFIG_FILE, SEED_FILE, Lesson
from mcplings.course.quiz import questions_in

NOTE_ID = "generated"
NOTE = "<sub>Generated from `course/{id}/` by `mcplings build`. The copy in your workspace is yours to change.</sub>"
HEADER = "# Generated from course/{id}/ by `mcplings build`.\n"
OVERWRITTEN = "overwritten"
"""Where both sides have changed, the one that is not kept is first copied to this folder."""


def build_solutions(lesson: Lesson, keep: Side | None = None) -> list[Path]:
    """The notebook with the reference answers, and the manifest beside it. Gives what it wrote."""
    notebook, manifest = read_notebook(lesson.source), lesson.source.with_name("lesson.toml")
    stored, stamp = _authored(notebook), Stamp(lesson.source.with_name(".exercises.sha256"))
    built = _digest(stored, read_toml(manifest)) if lesson.source.exists() and manifest.exists() else ""
    has_text = (lesson.text / "exercises.md").exists() or exercise_folders(lesson.text)
    cells, tables = read_exercises(lesson.text) if has_text or not built else ([], tomlkit.document())
    text = _digest(cells, tables) if has_text else ""

    changed = stamp.changed(built, text)
    side = winner(changed, keep, lesson.source)
    wrote = _set_aside(lesson, [lesson.source, manifest] if side == "text" else edits.files_of(lesson), changed)
    if side == "notebook":
        wrote += edits.take_exercises(lesson, stored, read_toml(manifest, without=HEADER.format(id=lesson.id)))
        text = _digest(*read_exercises(lesson.text))
    elif side == "text":
        questions_in(tables.unwrap(), lesson, lesson.text / "lesson.toml")
        _refuse_doubles(lesson)
        _refuse_new_cells(lesson, cells, stored)
        notebook.cells = inherit(cells, stored) + _note(lesson)
        wrote += write_notebook(lesson.source, notebook)
        wrote += write_if_changed(manifest, HEADER.format(id=lesson.id) + tomlkit.dumps(tables))
        built = _digest(_authored(notebook), read_toml(manifest))
    stamp.write(built, text)
    return wrote


def build_lesson(lesson: Lesson, keep: Side | None = None, run: bool = False) -> list[Path]:
    """The notebook to read. It is run if its code or quiz has changed. An output that says the same as before stays."""
    path, text = lesson.root / lesson.lesson_notebook, lesson.text / "lesson.md"
    if not path.exists() and not text.exists():
        return []
    notebook, stamp = read_notebook(path), Stamp(lesson.source.with_name(".lesson.sha256"))
    stored = _authored(notebook)
    changed = stamp.changed(_digest(stored) * path.exists(), _digest(read_markdown(text)) if text.exists() else "")
    side = winner(changed, keep, path)
    wrote = _set_aside(lesson, [path if side == "text" else text], changed)
    if side == "notebook":
        wrote += edits.take_lesson(lesson, stored)

    cells = read_markdown(text)
    notebook.cells = inherit(cells, stored) + _note(lesson)
    quiz = digest(Lesson(lesson.id, lesson.root).manifest.get("quiz"))[:16]  # `%quiz` shows it.
    if run or side == "notebook" or stamp.digests[2:] != [quiz] or _code(cells) != _code(stored):
        fresh = execute(notebook, lesson.lesson_notebook, within=lesson.root if is_class(lesson.root) else None)
        for place in stale_cells(notebook, fresh):
            notebook.cells[place].outputs = fresh.cells[place].outputs
    for cell in notebook.cells:
        for counted in (cell, *cell.get("outputs", [])):
            if "execution_count" in counted:
                counted.execution_count = None  # Or one new cell would change all those after it.
    wrote += write_notebook(path, notebook)
    stamp.write(_digest(cells), _digest(cells), quiz)
    return wrote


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


def copy_solutions(lesson: Lesson, root: Path) -> None:
    """Into a new class. It is much quicker than to build them there."""
    copy, notebook = Lesson(lesson.id, root), read_notebook(lesson.source)
    shutil.copytree(
        lesson.source.parent, copy.source.parent, ignore=shutil.ignore_patterns(".ipynb_checkpoints", ".lesson.*")
    )
    notebook.cells = _authored(notebook)
    write_notebook(copy.source, notebook)


def _set_aside(lesson: Lesson, losers: list[Path], changed: set[Side]) -> list[Path]:
    if len(changed) < 2:
        return []
    return [keep_copy(path, lesson.root / OVERWRITTEN / path.relative_to(lesson.root)) for path in losers]


def _refuse_new_cells(lesson: Lesson, cells: list[NotebookNode], stored: list[NotebookNode]) -> None:
    new, old = ({grading_of(cell).get("grade_id") for cell in each} - {None} for each in (cells, stored))
    if old and new != old and any(lesson.root.glob(f"submitted/*/{lesson.id}")):
        names = ", ".join(sorted(map(str, new ^ old)))
        raise UsageError(f"{lesson.id} has submissions, so it can neither gain nor lose a graded cell ({names}).")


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
