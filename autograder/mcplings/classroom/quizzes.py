"""Makes a quiz count: its questions become an exercise whose answer is letters, and whose hidden checks are the key."""

from pathlib import Path

from mcplings.authoring.current import authored_course, current_lesson
from mcplings.authoring.source import next_order, read_toml
from mcplings.base.errors import UsageError
from mcplings.base.files import write_atomically
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.pages import render
from mcplings.course.catalog import Exercise
from mcplings.course.quiz import questions_in
from mcplings.verdict.report import whole


def add_quiz(class_: ClassCourse, lesson_name: str, questions: Path | None, points: float | None) -> Exercise:
    """Or write it again, from the questions as they are now."""
    lesson = current_lesson(authored_course(class_.root).lesson(lesson_name))
    path = questions or lesson.text / "lesson.toml"
    if not (asked := questions_in(read_toml(path).unwrap(), lesson, path)):
        raise UsageError(f"{path} has no [[quiz]] tables.")
    exercise = Exercise(f"quiz_{lesson.id}", "", (), lesson)
    folder = lesson.text / exercise.id
    if not folder.exists() and any(class_.root.glob(f"submitted/*/{lesson.id}")):
        raise UsageError(f"{lesson.id} has submissions, so it can take no quiz.")
    values = {"id": exercise.id, "questions": asked, "order": next_order(folder)}
    files = {folder / name: name for name in ("task.md", "answer.py", "exercise.toml")}
    files |= {exercise.visible_checks: "visible.py", exercise.all_checks: "checks.py"}
    for target, template in files.items():
        write_atomically(target, render(f"quiz/{template}.j2", points=whole(points or len(asked)), **values).encode())
    return next(each for each in current_lesson(lesson).exercises if each.id == exercise.id)
