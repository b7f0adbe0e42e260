"""A student's rows for one lesson in the gradebook: reading them, and making them show a standing."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sql
from nbgrader import api

from mcplings.classroom.gradebook.assignment import Assignment, comment_cell, score_cell
from mcplings.record.facts import Part
from mcplings.record.standing import Standing

ENTRY, COPY, GRADE, COMMENT = (
    each.__table__ for each in (api.SubmittedAssignment, api.SubmittedNotebook, api.Grade, api.Comment)
)
NO_RESPONSE = "No response."


class GradeRow(NamedTuple):
    auto_score: float | None = None
    manual_score: float | None = None
    extra_credit: float | None = None
    needs_manual_grade: bool = True


class CommentRow(NamedTuple):
    auto_comment: str | None = None
    manual_comment: str | None = None


@dataclass
class Entry:
    timestamp: datetime | None
    extension: timedelta | None
    penalty: float | None
    grades: dict[str, GradeRow] = field(default_factory=dict)
    comments: dict[str, CommentRow] = field(default_factory=dict)
    """Both by the part's name."""
    id: str = field(default="", compare=False)
    copy: str | None = field(default=None, compare=False)
    """The id of its submitted notebook."""


def entry_for(standing: Standing, class_due: datetime | None) -> Entry | None:
    """nbgrader shows rows with no scores as 0, so work that cannot be graded has none, unless it was marked before."""
    marked = any(each.mark or each.comment for each in standing.parts)
    if not standing.hand_in or (standing.hand_in.error and not marked):
        return None
    extension = standing.due - class_due if standing.due and class_due else None
    entry = Entry(standing.submitted, extension or None, standing.penalty if standing.seconds_late else None)
    for each in standing.parts:
        manual = (each.mark.score, each.mark.extra_credit) if each.mark else (None, None)
        entry.grades[each.part.name] = GradeRow(each.auto_score, *manual, each.needs_marking)
        if comment_cell(each.part):
            unanswered = standing.grading and each.part.name in standing.grading.unanswered
            entry.comments[each.part.name] = CommentRow(NO_RESPONSE if unanswered else None, each.comment)
    return entry


class Entries:
    def __init__(self, assignment: Assignment, parts: tuple[Part, ...], only: str | None = None) -> None:
        self._assignment, self._run = assignment, assignment.connection.execute
        self._score_cells = {part.name: assignment.cells.get(score_cell(part)) for part in parts}
        self._comment_cells = {part.name: assignment.cells.get(comment_cell(part) or ("", "")) for part in parts}
        which = [ENTRY.c.assignment_id == (assignment.id or ""), ENTRY.c.student_id == only if only else sql.true()]
        columns = ENTRY.c.timestamp, ENTRY.c.extension, COPY.c.late_submission_penalty, ENTRY.c.id, COPY.c.id
        found = sql.select(ENTRY.c.student_id, *columns).select_from(ENTRY.outerjoin(COPY)).where(*which)
        self.rows: dict[str, Entry] = {
            student: Entry(timestamp, extension, penalty, id=entry, copy=copy)
            for student, timestamp, extension, penalty, entry, copy in self._run(found)
            if student
        }
        for table, row, cells in ((GRADE, GradeRow, self._score_cells), (COMMENT, CommentRow, self._comment_cells)):
            names = {cell: name for name, cell in cells.items() if cell}
            query = sql.select(ENTRY.c.student_id, table.c.cell_id, *(table.c[name] for name in row._fields))
            for student, cell, *values in self._run(query.select_from(ENTRY.join(COPY).join(table)).where(*which)):
                if student and cell in names:
                    rows: dict[str, Any] = self.rows[student].grades if table is GRADE else self.rows[student].comments
                    rows[names[cell]] = row(*values)

    def show(self, student: str, wanted: Entry | None) -> None:
        """Rows keep their ids, which an open page of Formgrader holds."""
        now = self.rows.get(student)
        if wanted == now:
            return
        if wanted is None:
            assert now
            remove_entry(self._assignment.connection, now.id)
            return
        now = now or Entry(None, None, None)
        owner = {"assignment_id": self._assignment.id, "student_id": student}
        entry = self._save(ENTRY, now.id, owner | {"timestamp": wanted.timestamp, "extension": wanted.extension})
        place = {"assignment_id": entry, "notebook_id": self._assignment.notebook}
        copy = self._save(COPY, now.copy, place | {"late_submission_penalty": wanted.penalty})
        self._save_cells(GRADE, copy, self._score_cells, now.grades, wanted.grades)
        self._save_cells(COMMENT, copy, self._comment_cells, now.comments, wanted.comments)

    def _save(self, table: sql.Table, row_id: str | None, values: dict[str, Any]) -> str:
        if row_id:
            self._run(table.update().filter_by(id=row_id), values)
        else:
            self._run(table.insert(), values | {"id": (row_id := api.new_uuid())})
        return str(row_id)

    def _save_cells(
        self, table: sql.Table, copy: str, cells: dict[str, str | None], now: dict[str, Any], wanted: dict[str, Any]
    ) -> None:
        for name, row in wanted.items():
            place = {"notebook_id": copy, "cell_id": cells[name]}
            if name not in now:
                self._run(table.insert(), place | row._asdict())
            elif now[name] != row:
                self._run(table.update().filter_by(**place), row._asdict())


def remove_entry(connection: sql.Connection, entry: str) -> None:
    copies = sql.select(COPY.c.id).filter_by(assignment_id=entry)
    for table in (GRADE, COMMENT):
        connection.execute(table.delete().where(table.c.notebook_id.in_(copies)))
    connection.execute(COPY.delete().filter_by(assignment_id=entry))
    connection.execute(ENTRY.delete().filter_by(id=entry))
