"""What `nbgrader export` writes in a class."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from nbgrader.api import Assignment, Gradebook
from nbgrader.plugins import CsvExportPlugin

from mcplings.base.errors import McplingsError
from mcplings.base.files import write_atomically
from mcplings.base.logins import student_key
from mcplings.classroom import sync
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.export import Grade, Row, grade_of
from mcplings.classroom.table import as_csv
from mcplings.record.students import Student


class NbgraderExport(CsvExportPlugin):
    """`nbgrader export`, with its usual columns. For our lessons it is blank wherever `teach export` is."""

    def export(self, gradebook: Gradebook) -> None:
        head = ["assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"]
        rows: list[Row] = [[*head, "raw_score", "late_submission_penalty", "score", "max_score"]]
        try:
            with closing(ClassCourse(Path(self.parent.coursedir.root), self.config)) as class_:
                rows += self._rows(class_, gradebook)
            write_atomically(Path(self.to or "grades.csv"), as_csv(rows).encode())
        except McplingsError as error:
            self.parent.fail("%s", error)
        self.log.info("Exported grades to %s", self.to or "grades.csv")

    def _rows(self, class_: ClassCourse, gradebook: Gradebook) -> Iterator[Row]:
        sync.refresh(class_, class_.course.lessons)
        lessons = {lesson.id: lesson for lesson in class_.course.lessons if sync.is_released(class_, lesson)}
        students, keys = class_.record.students().present, {student_key(str(name)) for name in self.student}
        students = [each for each in students if not keys or student_key(each.id) in keys]
        for assignment in gradebook.assignments:
            if self.assignment and assignment.name not in map(str, self.assignment):
                continue
            if assignment.name in lessons:
                grades = list(map(grade_of, sync.each_standing(class_, lessons[assignment.name], students)))
            else:
                grades = list(_as_nbgrader_has_them(assignment, students))
            for each in grades:
                who = each.student.id, each.student.last_name, each.student.first_name, each.student.email
                numbers = [
                    None if n is None else float(n) for n in (each.earned, each.penalty, each.score, each.points)
                ]
                yield [assignment.name, assignment.duedate, each.submitted, *who, *numbers]


def _as_nbgrader_has_them(assignment: Assignment, students: list[Student]) -> Iterator[Grade]:
    entries, points = {entry.student_id: entry for entry in assignment.submissions}, assignment.max_score
    for student in students:
        entry = entries.get(student.id)
        time, earned, penalty = (entry.timestamp, entry.score, entry.late_submission_penalty) if entry else (None, 0, 0)
        yield Grade(
            student, assignment.name, "graded", time, False, earned, penalty, max(0, earned - penalty), points, None
        )
