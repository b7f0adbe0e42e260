"""Writes the files that a teacher starts from: a class's folder, an exercise, a file of private checks."""

import re
import secrets
import shutil
from pathlib import Path

from mcplings.authoring.build import build_solutions, copy_solutions
from mcplings.authoring.current import authored_course, current_exercises, current_lesson
from mcplings.authoring.family_proof import family_behind
from mcplings.authoring.proof import evidence
from mcplings.authoring.source import PLACE, next_order
from mcplings.base.errors import UsageError
from mcplings.base.files import write_atomically
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.pages import render
from mcplings.course.catalog import CONFIG_FILE, KIT, SEED_FILE, Course, Exercise, Lesson
from mcplings.course.families import FAMILIES, Family, family_named, is_family
from mcplings.course.variants import HIDDEN_CHECKS, TASK_PLACE
from mcplings.verdict.report import whole

COPIED = ("course", "autograder/checks")
"""A class keeps its own copy, so the teacher can edit it, and no upgrade changes a grade in mid-term."""
PROOF = ("trace.toml", "wrong.toml", "right_pattern.py", "right_by_hand.py")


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
        for lesson in Course(KIT).lessons:
            copy_solutions(lesson, root)
    except OSError as error:
        raise UsageError(f"Cannot make the class: {error}.") from None
    shared = exchange and str(exchange.resolve())
    settings = render("nbgrader_config.py.j2", course_id=course_id, exchange=shared, late_penalty=late_penalty)
    write_atomically(root / CONFIG_FILE, settings.encode())
    # Feedback shows some hidden inputs, and a short seed could be found from those by trying each one.
    write_atomically(root / SEED_FILE, f"{10**14 + secrets.randbelow(9 * 10**14)}\n".encode(), private=True)
    return ClassCourse(root)


def add_exercise(
    class_: ClassCourse, exercise_id: str, lesson_name: str, points: float, family: Family | None = None
) -> list[Path]:
    """A small exercise that is already proved, to be edited into the teacher's own, or else one that each student gets
    their own variant of. Gives the files to edit."""
    for name in (exercise_id, lesson_name):
        if not re.fullmatch(r"[a-z0-9][a-z0-9_]{0,59}", name):
            raise UsageError(f"{name!r} cannot be an id, which holds only small letters, digits and _.")
    course = authored_course(class_.root)
    listed = any(exercise.id == exercise_id for exercise in class_.course.exercises)
    if listed or any(path.parent != class_.root / FAMILIES for path in class_.root.glob(f"course/*/{exercise_id}")):
        raise UsageError(f"There is already an exercise {exercise_id!r}.")
    known = lesson_name.isdigit() or any(lesson.id == lesson_name for lesson in course.lessons)
    lesson = course.lesson(lesson_name) if known else Lesson(lesson_name, class_.root)
    if any(class_.root.glob(f"submitted/*/{lesson.id}")):
        raise UsageError(f"{lesson.id} has submissions, so it can take no new exercise. Name a new --lesson.")
    if known:
        build_solutions(lesson)

    exercise = Exercise(exercise_id, "", (), lesson)
    files = {lesson.text / exercise_id / name: name for name in ("task.md", "answer.py", "exercise.toml")}
    if family:
        files = {path: f"drawn_{name}" for path, name in files.items()}
    else:
        files |= {exercise.visible_checks: "visible.py", exercise.all_checks: "checks.py"}
        files |= {evidence(exercise) / name: name for name in PROOF}
    files |= {} if known else {lesson.text / name: name for name in ("exercises.md", "lesson.toml")}
    for path in [*files, *([] if known else [lesson.source])]:
        if path.exists():
            raise UsageError(f"{path} is in the way. Choose another id, or move it.")
    values = {
        "id": exercise_id,
        "order": next_order(lesson.text / exercise_id),
        "points": whole(points),
        "place": PLACE,
    }
    values |= {"family": family, "task_place": TASK_PLACE}
    title = lesson.id.replace("_", " ").capitalize()
    for path, template in files.items():
        write_atomically(path, render(f"exercise/{template}.j2", title=title, **values).encode())
    current_lesson(lesson)
    return list(files)


def add_family(class_: ClassCourse, name: str, model: str) -> list[Path]:
    """A copy of a family that is already proved, to be edited into the teacher's own. Gives its files."""
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name):
        raise UsageError(f"{name!r} cannot be a family's name, which holds only small letters, digits and _.")
    if (folder := class_.root / FAMILIES / name).exists():
        raise UsageError(f"{folder} exists already.")
    shutil.copytree(family_named(KIT, model).folder, folder, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    return sorted(filter(Path.is_file, folder.rglob("*")))


def ensure_family(class_: ClassCourse, name: str) -> Family:
    """A class that was made before the kit had this family gets its copy now."""
    if not is_family(class_.root, name) and is_family(KIT, name):
        add_family(class_, name, name)
    return family_named(class_.root, name)


def add_private_checks(class_: ClassCourse, exercise_id: str) -> tuple[Path, Path]:
    """Gives the new file, and that of the wrong answers."""
    if family := family_behind(class_.root, exercise_id):
        raise UsageError(f"{exercise_id} is drawn from a family. Add your check to {family.folder / HIDDEN_CHECKS}.")
    (exercise,) = current_exercises([exercise_id], class_.root)
    if exercise.private_checks.exists():
        raise UsageError(f"{exercise.private_checks} exists already. Add your check to it.")
    write_atomically(exercise.private_checks, render("private_checks.py.j2", id=exercise.id).encode())
    return exercise.private_checks, evidence(exercise) / "wrong.toml"
