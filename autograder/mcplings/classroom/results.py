"""results/, autograded/ and feedback/ show a standing, and are written again whenever it changes."""

import hashlib
import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nbgrader.utils import rmtree

from mcplings.base.errors import UsageError
from mcplings.base.files import write_atomically
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.feedback import feedback_page
from mcplings.classroom.graded_notebook import graded_notebook
from mcplings.classroom.intake import TIMESTAMP
from mcplings.classroom.submitted import write_stamps
from mcplings.course.catalog import Lesson
from mcplings.course.own_variants import lesson_for
from mcplings.record.standing import Standing


def show(class_: ClassCourse, lesson: Lesson, standing: Standing, noted: dict[str, str]) -> None:
    """`noted` holds a digest of what each file was last made from."""
    student, hand_in, grading = standing.student.id, standing.hand_in, standing.grading
    result, autograded = class_.result_path(student, lesson.id), class_.folder("autograded", student, lesson.id)
    if not (hand_in and grading) or standing.student.withdrawn:
        result.unlink(missing_ok=True)
        _remove(autograded)
        _remove(class_.folder("feedback", student, lesson.id))
        return

    notebook = autograded / f"{lesson.id}.ipynb"
    inputs = _digest(student, hand_in.time, grading, standing.notes, [each.part for each in standing.parts])
    if noted.get("notebook") != f"{inputs} {_size(notebook)}":
        shown = graded_notebook(lesson_for(lesson, student), standing, class_.record.work(hand_in.folder))
        write_atomically(notebook, json.dumps(shown, indent=1).encode())
        (autograded / TIMESTAMP).unlink(missing_ok=True)
        write_stamps(autograded, replace(hand_in, secret=""))
        noted["notebook"] = f"{inputs} {_size(notebook)}"

    marks = [(each.score, each.comment) for each in standing.parts]
    inputs = _digest(inputs, standing.state, standing.due, standing.penalty, marks)
    if noted.get("result") != f"{inputs} {_size(result)}":
        page = feedback_path(class_, standing)
        if standing.state != "graded" or noted.get("work", hand_in.work) != hand_in.work:
            _remove(page.parent)
        elif page.exists() and class_.record.work(hand_in.folder).is_dir():
            write_feedback(class_, lesson, standing)
        write_atomically(result, json.dumps(standing.to_json(), indent=1).encode())
        noted.update(result=f"{inputs} {_size(result)}", work=hand_in.work)


def feedback_path(class_: ClassCourse, standing: Standing) -> Path:
    return class_.folder("feedback", standing.student.id, standing.lesson) / f"{standing.lesson}.html"


def write_feedback(class_: ClassCourse, lesson: Lesson, standing: Standing) -> None:
    assert standing.hand_in
    if not class_.record.work(standing.hand_in.folder).is_dir():
        raise UsageError(f"The work of {standing.student.id} is gone from record/ and submitted/. Collect it again.")
    page = feedback_page(class_.coursedir.course_id, lesson, standing, class_.record.work(standing.hand_in.folder))
    write_atomically(feedback_path(class_, standing), page.encode(errors="replace"))


def _remove(folder: Path) -> None:
    if folder.exists():
        rmtree(str(folder))
        with suppress(OSError):  # It holds other lessons.
            folder.parent.rmdir()


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else -1


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:24]
