"""What was last written into the gradebook. It is kept there, so the two are saved, lost and restored together."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sql

from mcplings.base.logins import student_key
from mcplings.classroom.course import ClassCourse

TABLE = sql.Table(
    "mcplings_shown",
    sql.MetaData(),
    sql.Column("lesson", sql.String(128), primary_key=True),
    sql.Column("student", sql.String(256), primary_key=True),
    sql.Column("body", sql.Text, nullable=False),
)
LAST_FACT = "+"
"""No lesson has this name."""


class Shown:
    """The rows of one lesson by student's key, or with no lesson those of the roster."""

    def __init__(self, connection: sql.Connection, lesson: str, student: str | None = None) -> None:
        self._connection, self._lesson = connection, lesson
        query = sql.select(TABLE.c.student, TABLE.c.body).where(TABLE.c.lesson == lesson)
        if student:
            query = query.where(TABLE.c.student.in_(["", student_key(student)]))
        self.rows: dict[str, dict[str, Any]] = {key: json.loads(body) for key, body in connection.execute(query)}

    def put(self, key: str, body: dict[str, Any] | None) -> None:
        if self.rows.get(key) != body:
            self._connection.execute(TABLE.delete().where(TABLE.c.lesson == self._lesson, TABLE.c.student == key))
            self.rows.pop(key, None)
            if body is not None:
                self._connection.execute(TABLE.insert().values(lesson=self._lesson, student=key, body=json.dumps(body)))
                self.rows[key] = body


@contextmanager
def writing(class_: ClassCourse) -> Iterator[sql.Connection]:
    """A transaction in which Formgrader cannot write, so nothing that it saves falls between our read and our write."""
    with class_.gradebook.engine.begin() as connection:
        TABLE.create(connection, checkfirst=True)
        connection.execute(TABLE.delete().where(sql.false()))  # SQLite locks at the first write.
        last = Shown(connection, LAST_FACT)
        if "" in last.rows and not class_.record.has(last.rows[""]["id"]):
            _trust_the_gradebook(connection)
        changes = []
        sql.event.listen(connection, "after_cursor_execute", lambda _c, cursor, *_: changes.append(cursor.rowcount > 0))
        yield connection
        if any(changes) and class_.record.last_id:
            last.put("", {"id": class_.record.last_id})


def _trust_the_gradebook(connection: sql.Connection) -> None:
    """The record is an older copy, so the gradebook's marks and dates are to be read in again as new."""
    for lesson in connection.scalars(sql.select(TABLE.c.lesson).distinct()).all():
        shown = Shown(connection, lesson)
        for key, body in list(shown.rows.items()):
            shown.put(key, {"basis": body["basis"]} if "basis" in body else None)
