"""A lesson's own rows in the gradebook: its cells, their points, and its due date."""

from collections.abc import Iterable
from datetime import datetime

import sqlalchemy as sql
from nbgrader import api
from sqlalchemy.orm import Session

from mcplings.course.answers import Cell, grading_of
from mcplings.course.catalog import TEST_CELL_SUFFIX, Lesson
from mcplings.record.facts import Part

ASSIGNMENT, NOTEBOOK, CELL = (each.__table__ for each in (api.Assignment, api.Notebook, api.BaseCell))
GRADED, TASK, SOLUTION = (each.__name__ for each in (api.GradeCell, api.TaskCell, api.SolutionCell))


def parts_of(lesson: Lesson, cells: Iterable[Cell]) -> tuple[Part, ...]:
    tests = {exercise.id + TEST_CELL_SUFFIX: exercise.id for exercise in lesson.exercises}
    parts = []
    for cell in cells:
        grading = grading_of(cell)
        name, rest = grading.get("grade_id", ""), (float(grading.get("points") or 0), cell["cell_type"])
        if name in tests:
            parts.append(Part(tests[name], "exercise", *rest))
        elif grading.get("task"):
            parts.append(Part(name, "task", *rest))
        elif grading.get("grade"):
            parts.append(Part(name, "written" if grading.get("solution") else "test", *rest))
    return tuple(parts)


def score_cell(part: Part) -> tuple[str, str]:
    """The name and the type of the cell that carries its score."""
    return part.name + TEST_CELL_SUFFIX * (part.kind == "exercise"), TASK if part.kind == "task" else GRADED


def comment_cell(part: Part) -> tuple[str, str] | None:
    return None if part.kind == "test" else (part.name, TASK if part.kind == "task" else SOLUTION)


class Assignment:
    def __init__(self, connection: sql.Connection, lesson_id: str) -> None:
        self.connection, self.name = connection, lesson_id
        self._read()

    def _read(self) -> None:
        run = self.connection.execute
        row = run(sql.select(ASSIGNMENT.c.id, ASSIGNMENT.c.duedate).filter_by(name=self.name)).first()
        self.id: str | None = row.id if row else None
        self.due: datetime | None = row.duedate if row else None
        self.notebook = run(sql.select(NOTEBOOK.c.id).filter_by(assignment_id=self.id or "", name=self.name)).scalar()
        cells = run(sql.select(CELL.c.name, CELL.c.type, CELL.c.id).filter_by(notebook_id=self.notebook or ""))
        self.cells: dict[tuple[str, str], str] = {(name, kind): cell_id for name, kind, cell_id in cells}
        self.points: dict[str, float] = {}
        """By the id of the cell."""
        for table in (api.GradeCell.__table__, api.TaskCell.__table__):
            rows = run(sql.select(table.c.id, table.c.max_score).where(table.c.id.in_(self.cells.values())))
            self.points |= {row.id: row.max_score for row in rows}

    def show(self, course_id: str, due: datetime | None, parts: tuple[Part, ...]) -> None:
        points = {score_cell(part): part.points for part in parts}
        wanted = {*points, *filter(None, map(comment_cell, parts))}
        now = {cell: self.points[cell_id] for cell, cell_id in self.cells.items() if cell_id in self.points}
        if self.id and due == self.due and (not parts or (points == now and wanted <= self.cells.keys())):
            return
        with Session(self.connection) as session:
            assignment = session.get(api.Assignment, self.id or "") or api.Assignment(self.name, course_id=course_id)
            assignment.duedate = due
            session.add(assignment)
            if parts:
                notebook = session.get(api.Notebook, self.notebook or "")
                session.add(notebook := notebook or api.Notebook(name=self.name, assignment=assignment))
                self._show_cells(session, notebook, parts, wanted)
            session.flush()
        self._read()

    def _show_cells(
        self, session: Session, notebook: api.Notebook, parts: tuple[Part, ...], wanted: set[tuple[str, str]]
    ) -> None:
        cells = {key: session.get_one(api.BaseCell, cell_id) for key, cell_id in self.cells.items()}
        for key in [key for key in cells if key not in wanted and key[1] != SOLUTION]:
            session.execute(api.Grade.__table__.delete().filter_by(cell_id=self.cells[key]))
            session.delete(cells.pop(key))
        for name, kind in wanted - cells.keys():
            cells[name, kind] = getattr(api, kind)(name=name, notebook=notebook)
        for part in parts:
            cells[score_cell(part)].max_score, cells[score_cell(part)].cell_type = part.points, part.cell_type
        session.add_all(cells.values())
