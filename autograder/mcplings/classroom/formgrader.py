"""Takes a mark, a date or a removal into the record as soon as Formgrader or `nbgrader db` has saved it.

So it is in two places at once, and a penalty follows it. If this fails, the next command takes it in.
"""

import logging
from contextlib import closing
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy.orm import Session
from traitlets.config import Config

from mcplings.base.errors import McplingsError

WAIT_SECONDS = 2
"""Jupyter's server answers nobody meanwhile."""
CHANGED = "mcplings"
_classes: dict[Path, Config] = {}


def follow(root: Path, config: Config) -> None:
    """nbgrader has no hook for this, so it listens to the database library under it."""
    if not _classes:
        sql.event.listen(Session, "before_flush", _note_changes)
        sql.event.listen(Session, "after_commit", _take_in)
    _classes[root] = config


def _note_changes(session: Session, *_: Any) -> None:
    from nbgrader import api

    def changed(row: object, *names: str) -> bool:
        return any(sql.inspect(row, raiseerr=True).attrs[name].history.has_changes() for name in names)

    changes: set[tuple[str | None, str | None]] = session.info.setdefault(CHANGED, set())
    for row in session.dirty:
        marked = isinstance(row, api.Grade) and changed(row, "manual_score", "extra_credit", "needs_manual_grade")
        if marked or (isinstance(row, api.Comment) and changed(row, "manual_comment")):
            changes.add((row.assignment.name, row.assignment.student_id))
        elif isinstance(row, api.Assignment) and changed(row, "duedate"):
            (before,) = sql.inspect(row).attrs.duedate.history.deleted or [None]
            if before and before.microsecond and row.duedate is None:  # The form could not show it, so sent none.
                row.duedate = before.replace(microsecond=0)
            changes.add((row.name, None))
    if any(isinstance(row, api.Student) for row in session.deleted):
        changes.add((None, None))


def _take_in(session: Session) -> None:
    changes, engine = session.info.pop(CHANGED, None), session.bind
    if not changes or not isinstance(engine, sql.Engine):  # Our own sessions are bound to a connection.
        return
    from mcplings.classroom import sync
    from mcplings.classroom.course import ClassCourse

    for root in [
        root for root, config in _classes.items() if sql.make_url(config.CourseDirectory.db_url) == engine.url
    ]:
        try:
            with closing(ClassCourse(root)) as class_, class_.locked(WAIT_SECONDS):
                for name, student in changes:
                    lessons = [lesson for lesson in class_.course.lessons if lesson.id == name]
                    if lessons or name is None:
                        sync.refresh(class_, lessons, student)
        except McplingsError as error:
            logging.getLogger("mcplings").warning("Saved in the gradebook, and not yet in the record: %s", error)
