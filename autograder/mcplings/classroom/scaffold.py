"""Writes the files that a teacher starts from: a class's folder, an exercise, a file of private checks."""

import re
import secrets
import shutil
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mcplings.authoring.build import current_course
from mcplings.authoring.proof import evidence
from mcplings.base.errors import UsageError
from mcplings.base.files import write_atomically
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.pages import render
from mcplings.course.catalog import CONFIG_FILE, KIT, SEED_FILE, TEST_CELL_SUFFIX, Exercise, Lesson
from mcplings.verdict.report import whole

COPIED = ("course", "autograder/checks")
"""A class keeps its own copy, so the teacher can edit it, and no upgrade changes a grade in mid-term."""
KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}


def make_class(root: Path, course_id: str | None, exchange: Path | None, late_penalty: float) -> ClassCourse:
    root = root.resolve()
    course_id = course_id or re.sub(r"[^\w-]+", "-", root.name).strip("-")
    if not re.fullmatch(r"\w[\w-]*", course_id):
        raise UsageError(f"{course_id!r} cannot be a class's id, which holds only letters, digits, _ and -.")
    if root.is_file() or (root.exists() and any(path.name[0] != "." for path in root.iterdir())):
        raise UsageError(f"{root} is not an empty folder. Name a new one.")
    if exchange and exchange.resolve().is_relative_to(root):
        raise UsageError("The exchange must be outside the class's folder, which students cannot enter.")
    try:
        if exchange:
            exchange.mkdir(parents=True, exist_ok=True)
        root.mkdir(parents=True, exist_ok=True)
        root.chmod(0o700)
        for name in COPIED:
            shutil.copytree(KIT / name, root / name, ignore=shutil.ignore_patterns(".*", "__pycache__", "lesson.md"))
    except OSError as error:
        raise UsageError(f"Cannot make the class: {error}.") from None
    shared = exchange and str(exchange.resolve())
    settings = render("nbgrader_config.py.j2", course_id=course_id, exchange=shared, late_penalty=late_penalty)
    write_atomically(root / CONFIG_FILE, settings.encode())
    # Feedback shows some hidden inputs, and a short seed could be found from those by trying each one.
    write_atomically(root / SEED_FILE, f"{10**14 + secrets.randbelow(9 * 10**14)}\n".encode(), private=True)
    current_course(root)
    return ClassCourse(root)


def add_exercise(class_: ClassCourse, exercise_id: str, lesson_name: str, points: float) -> list[Path]:
    """A small exercise that is already proved, to be edited into the teacher's own. Gives the files to edit."""
    for name in (exercise_id, lesson_name):
        if not re.fullmatch(r"[a-z0-9][a-z0-9_]{0,59}", name):
            raise UsageError(f"{name!r} cannot be an id, which holds only small letters, digits and _.")
    if any(exercise.id == exercise_id for exercise in class_.course.exercises):
        raise UsageError(f"There is already an exercise {exercise_id!r}.")
    known = lesson_name.isdigit() or any(lesson.id == lesson_name for lesson in class_.course.lessons)
    lesson = class_.course.lesson(lesson_name) if known else Lesson(lesson_name, class_.root)
    if any(class_.root.glob(f"submitted/*/{lesson.id}")):
        raise UsageError(f"{lesson.id} has submissions, so it can take no new exercise. Name a new --lesson.")

    exercise, manifest = Exercise(exercise_id, "", (), lesson), lesson.source.with_name("lesson.toml")
    title = lesson.id.replace("_", " ").capitalize()
    files = {exercise.visible_checks: "visible.py", exercise.all_checks: "checks.py"}
    files |= {evidence(exercise) / name: name for name in ("wrong.toml", "right_pattern.py", "right_by_hand.py")}
    for path in [*files, *([] if known else [lesson.source])]:
        if path.exists():
            raise UsageError(f"{path} is in the way. Choose another id, or move it.")
    for path, template in files.items():
        write_atomically(path, render(f"exercise/{template}.j2", id=exercise_id).encode())

    if known:
        notebook, before = nbformat.read(lesson.source, as_version=4), manifest.read_text(encoding="utf-8-sig")
    else:
        cells = [new_markdown_cell(f"# {title}\n\nRun this cell first."), new_code_cell("%load_ext mcplings")]
        notebook, before = new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), f'title = "{title}"\n'
    end = len(notebook.cells) - notebook.cells[-1].source.startswith("Next:")
    notebook.cells[end:end] = _cells(exercise_id, points)
    write_atomically(lesson.source, nbformat.writes(notebook).encode())
    write_atomically(manifest, (before + render("exercise/lesson.toml.j2", id=exercise_id)).encode())
    return [lesson.source, manifest, *files]


def _cells(name: str, points: float) -> list[nbformat.NotebookNode]:
    both = {"schema_version": 3, "task": False}
    answer = both | {"grade_id": name, "solution": True, "grade": False, "locked": False}
    test = both | {"grade_id": name + TEST_CELL_SUFFIX, "solution": False, "grade": True, "locked": True}
    return [
        new_markdown_cell(render("exercise/task.md.j2").strip()),
        new_code_cell(render("exercise/answer.py.j2", id=name).strip(), metadata={"nbgrader": answer}),
        new_code_cell(f"%verify {name}", metadata={"nbgrader": test | {"points": whole(points)}}),
    ]


def add_private_checks(class_: ClassCourse, exercise_id: str) -> tuple[Path, Path]:
    """Gives the new file, and that of the wrong answers."""
    exercise = current_course(class_.root).exercise(exercise_id)
    if exercise.private_checks.exists():
        raise UsageError(f"{exercise.private_checks} exists already. Add your check to it.")
    write_atomically(exercise.private_checks, render("private_checks.py.j2", id=exercise.id).encode())
    return exercise.private_checks, evidence(exercise) / "wrong.toml"
