"""The gradebook's students."""

import sqlalchemy as sql
from nbgrader import api

from mcplings.base.logins import student_key
from mcplings.classroom.gradebook.entries import ENTRY, remove_entry
from mcplings.classroom.gradebook.shown import Shown
from mcplings.record.facts import Enrolment, Fact, Withdrawal
from mcplings.record.students import Student, Students

STUDENT = api.Student.__table__


class Roster:
    def __init__(self, connection: sql.Connection, only: str | None = None) -> None:
        self._connection, self._shown = connection, Shown(connection, "", only)
        rows = connection.execute(sql.select(STUDENT).where(STUDENT.c.id == only if only else sql.true())).mappings()
        self.rows = {row["id"]: {name: row[name] or "" for name in Student("").details} for row in rows}

    def edits(self, students: Students) -> list[Fact]:
        """Students that the teacher has added, changed or removed with nbgrader."""
        facts: list[Fact] = []
        latest = {student_key(each.id): each.details for each in students.present if each.enrolled}
        # Of two spellings of one student, the one with a name came from a roster, and gives the id.
        for name, details in sorted(self.rows.items(), key=lambda row: not any(row[1].values())):
            key = student_key(name)
            if (shown := self._shown.rows.get(key)) and shown["id"] == name:
                if details == shown["details"]:
                    continue
            else:
                before = latest.get(key) or (students.get(name) or Student(name)).details
                details = before | {field: value for field, value in details.items() if value}
                if details == latest.get(key):
                    continue
            latest[key] = details
            facts.append(Enrolment(student=name, **details))
        left = [shown["id"] for shown in self._shown.rows.values() if shown["id"] not in self.rows]
        return [*facts, *(Withdrawal(student=name) for name in left if students.get(name))]

    def show(self, students: Students, lessons: set[str]) -> None:
        """`lessons` are ours. The record has all that their rows hold, but nothing of another assignment's."""
        for student in students.present:
            if self.rows.get(student.id) != student.details:
                values = {name: value or None for name, value in student.details.items()}
                change = STUDENT.update().filter_by(id=student.id) if student.id in self.rows else STUDENT.insert()
                self._connection.execute(change.values(id=student.id, **values))
            self._shown.put(student_key(student.id), {"id": student.id, "details": student.details})
        kept = set()
        for name in self.rows:
            known = students.get(name)
            if known and (known.withdrawn or name != known.id) and not self._remove(name, known, lessons):
                kept.add(known.id)
        for student in students.everyone:
            if student.withdrawn and student.id not in kept:
                self._shown.put(student_key(student.id), None)

    def _remove(self, name: str, student: Student, lessons: set[str]) -> bool:
        """The row of another spelling, or of a student who has left. It stays if it holds what would be lost."""
        run, assignment, removable = self._connection.execute, api.Assignment.__table__, True
        query = sql.select(assignment.c.name, ENTRY.c.id).select_from(ENTRY.join(assignment))
        own = set(run(query.where(ENTRY.c.student_id == student.id)).scalars())
        for lesson, entry in run(query.where(ENTRY.c.student_id == name)).all():
            if lesson not in own and not student.withdrawn:
                run(ENTRY.update().filter_by(id=entry).values(student_id=student.id))
            elif lesson in lessons:
                remove_entry(self._connection, entry)
            else:
                removable = False
        if removable:
            run(STUDENT.delete().filter_by(id=name))
        return removable
