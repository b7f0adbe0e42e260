"""Where each student stands on a lesson: the one reading of the gradebook that exports and the report share."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from nbgrader import api

from mcplings.base.errors import UsageError
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.lateness import refresh_penalties
from mcplings.classroom.recording import fingerprint
from mcplings.course.catalog import Lesson
from mcplings.verdict.report import Report, whole

State = Literal["graded", "needs marking", "not graded", "missing"]


@dataclass(frozen=True)
class Standing:
    student: api.Student
    state: State
    cause: str = ""
    """Why it is not graded."""
    earned: float = 0
    penalty: float = 0
    submitted: datetime | None = None
    reports: tuple[Report, ...] = ()

    @property
    def score(self) -> float:
        return whole(round(max(0, self.earned - self.penalty), 2))

    @property
    def name(self) -> str:
        return ", ".join(filter(None, (self.student.last_name, self.student.first_name))) or self.student.id


def assigned(class_: ClassCourse, names: tuple[str, ...] = ()) -> list[Lesson]:
    """The lessons named, each of which must have been released, or else all that have."""
    released = {assignment.name for assignment in class_.gradebook.assignments if assignment.notebooks}
    lessons = [class_.course.lesson(name) for name in names]
    for lesson in lessons:
        if lesson.id not in released:
            raise UsageError(f"{lesson.id} has not been released. Run `mcplings teach release {lesson.id}`.")
    if not released:
        raise UsageError("No lesson has been released. Run `mcplings teach release LESSON`.")
    return lessons or [lesson for lesson in class_.course.lessons if lesson.id in released]


def points_of(class_: ClassCourse, lesson: Lesson) -> float:
    return whole(class_.gradebook.find_assignment(lesson.id).max_score)


def standings(class_: ClassCourse, lesson: Lesson) -> list[Standing]:
    """For the roster, and for anyone else who has handed something in. Every lesson's list is in one order."""
    refresh_penalties(class_, lesson.id)
    entries = {entry.student_id: entry for entry in class_.gradebook.assignment_submissions(lesson.id)}
    students = {folder.name: api.Student(id=folder.name) for folder in class_.root.glob("submitted/*/")}
    students |= {student.id: student for student in class_.gradebook.students}
    return [_standing(class_, lesson, student, entries.get(name)) for name, student in sorted(students.items())]


def _standing(
    class_: ClassCourse, lesson: Lesson, student: api.Student, entry: api.SubmittedAssignment | None
) -> Standing:
    folder = class_.folder("submitted", student.id, lesson.id)
    if not folder.is_dir():
        return Standing(student, "missing")
    result = class_.result(student.id, lesson.id)
    current = result is not None and result.get("work") == fingerprint(folder)
    if result and current and result.get("error"):
        return Standing(student, "not graded", result["error"])
    if not (result and current and entry and class_.folder("autograded", student.id, lesson.id).is_dir()):
        return Standing(student, "not graded", "Run `mcplings grade submitted`.")
    state: State = "needs marking" if entry.needs_manual_grade else "graded"
    reports = tuple(map(Report.from_json, result["exercises"]))
    return Standing(student, state, "", entry.score, entry.late_submission_penalty, entry.timestamp, reports)
