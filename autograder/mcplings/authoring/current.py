"""The course that an author is working on, brought up to date before it is proved or released."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mcplings.authoring.build import build_solutions
from mcplings.authoring.edits import CannotBeText
from mcplings.authoring.proof import evidence
from mcplings.base.errors import UsageError
from mcplings.course.catalog import CONFIG_FILE, KIT, Course, Exercise, Lesson

PROOFS_IN_VERSION_1 = Path("tests", "answers")


def course_root() -> Path | None:
    """The clone or the class that the current folder is in."""
    here = Path.cwd()
    return next((place for place in [here, *here.parents] if (place / CONFIG_FILE).is_file()), None)


def authored_course(root: Path) -> Course:
    """With the lessons that are not built yet."""
    course = Course(root)
    new = {path.parent.name for path in root.glob("course/*/lesson.toml")} - {lesson.id for lesson in course.lessons}
    course.lessons = sorted([*course.lessons, *(Lesson(name, root) for name in new)], key=lambda lesson: lesson.id)
    return course


def current_lesson(lesson: Lesson) -> Lesson:
    """Once its solutions/ holds every edit. It is those that are graded, so a notebook need not fit into text."""
    with suppress(CannotBeText):
        build_solutions(lesson)
    return migrate(lesson)


def current_exercises(ids: Sequence[str], root: Path | None = None) -> list[Exercise]:
    """Those named, or all that have a proof. Outside any course, they are the kit's."""
    root = root or course_root()
    for lesson in authored_course(root).lessons if root else []:
        listed = {exercise.id for exercise in lesson.exercises} if lesson.source.exists() else set()
        if not ids or any(name in listed or (lesson.text / name).is_dir() for name in ids):
            current_lesson(lesson)
    course = Course(root or KIT)
    found = [course.exercise(name) for name in ids] or [each for each in course.exercises if evidence(each).is_dir()]
    if not found:
        raise UsageError(f"No exercise has right and wrong answers in {course.root / 'course'}.")
    for exercise in found:
        if not exercise.checks[0].is_file():
            raise UsageError(f"{exercise.id} has no checks yet. Copy another exercise's to {exercise.visible_checks}.")
    return found


def migrate(lesson: Lesson) -> Lesson:
    """Move what version 1 kept outside course/. Gives the lesson, read afresh."""
    lesson, old = Lesson(lesson.id, lesson.root), lesson.root / PROOFS_IN_VERSION_1
    old_parts, parts = (lesson.root / folder / "parts.toml" for folder in ("solutions", "course"))
    if old_parts.exists() and parts.parent.exists() and not parts.exists():
        shutil.move(old_parts, parts)
    for exercise in lesson.exercises:
        for path in sorted((old / exercise.id).glob("*")):
            target = evidence(exercise) / path.name
            if target.exists():
                raise UsageError(
                    f"{path} belongs in {target}, which exists. Put the two together, and delete the first."
                )
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, target)
        if (old / exercise.id).is_dir():
            with suppress(OSError):  # Each goes only if it is empty.
                for folder in (old / exercise.id, old, old.parent):
                    folder.rmdir()
    return lesson
