"""Reads a list of students: a plain CSV, Canvas's gradebook export, or Moodle's participants or grades."""

import re
from dataclasses import dataclass
from pathlib import Path

from mcplings.base.errors import UsageError
from mcplings.classroom.table import heading, read_table

EMAIL = ("email", "emailaddress", "mail")
FIRST = ("firstname", "givenname", "first", "forename")
LAST = ("lastname", "surname", "familyname", "last")
NAME = ("student", "fullname", "name", "studentname")
# In order of preference. A login comes first, since the exchange knows a student by it.
ID = ("sisloginid", "username", "login", "loginid", "netid", "id", "studentid", "userid", "studentnumber", *EMAIL)
KNOWN = (*ID, *FIRST, *LAST, *NAME, "idnumber", "lmsuserid", "section")

CANVAS = (("student", "section"), ("sisloginid",), ("sisuserid",))
"""Any of these tells that the column `id` is Canvas's own."""

STUDENT_ID = re.compile(r"\w[\w.@+'-]{0,127}")
AS_A_NUMBER = re.compile(r"\d+[.,]\d+(E\+?\d+)?|\d+E\+\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Enrolled:
    id: str
    first_name: str
    last_name: str
    email: str
    lms_user_id: str


@dataclass(frozen=True)
class Roster:
    students: list[Enrolled]
    id_column: str
    encoding: str


def is_student_id(text: str) -> bool:
    """It becomes the name of a folder, and part of an address in Formgrader."""
    return bool(STUDENT_ID.fullmatch(text))


def read_roster(path: Path, id_column: str | None = None, encoding: str | None = None) -> Roster:
    wanted = (heading(id_column),) if id_column else (*ID, "idnumber")
    table = read_table(path, (*wanted, *KNOWN), encoding)
    canvas = "id" in table.columns and any(set(names) <= set(table.columns) for names in CANVAS)
    rows = {line: row for line, row in table.rows.items() if not (canvas and _is_canvas_filler(row))}
    column = next((name for name in wanted if any(row.get(name) for row in rows.values())), None)
    if column is None:
        if set(wanted) & set(table.columns):
            raise UsageError(f"{path} lists no students.")
        named = repr(id_column) if id_column else "id, username or email"
        raise UsageError(f"{path} has no column headed {named}. Add that heading, or name another with --id-column.")

    students: dict[str, tuple[int, Enrolled]] = {}
    for line, row in rows.items():
        student = _student(row, column, canvas)
        if problem := _problem(student.id):
            raise UsageError(f"{path}, line {line}: {problem}")
        first_line, first = students.setdefault(student.id.casefold(), (line, student))
        if first != student:
            raise UsageError(f"{path}, lines {first_line} and {line}: two students have the id {student.id!r}.")
    return Roster([student for _, student in students.values()], column, table.encoding)


def _is_canvas_filler(row: dict[str, str]) -> bool:
    """The rows of points and posting policies, and the student of Canvas's Student View."""
    name = row.get("student") or ", ".join(filter(None, (row.get("lastname"), row.get("firstname"))))
    return name in ("Points Possible", "Student, Test") or not (name or row.get("id"))


def _student(row: dict[str, str], column: str, canvas: bool) -> Enrolled:
    def cell(names: tuple[str, ...]) -> str:
        return next((row[name] for name in names if row.get(name)), "")

    first, last = cell(FIRST), cell(LAST)
    if not first and not last and column not in NAME:  # Only a comma says which part is the family name.
        last, _, first = (part.strip() for part in cell(NAME).partition(","))
    lms_user_id = re.sub(r"[.,]0+$", "", cell(("id",) if canvas else ("lmsuserid",)))
    return Enrolled(row.get(column, ""), first, last, cell(EMAIL), lms_user_id)


def _problem(student_id: str) -> str | None:
    if not student_id:
        return "it has no id. Fill it in, remove the row, or name another column with --id-column."
    if AS_A_NUMBER.fullmatch(student_id):
        return f"a spreadsheet has turned the id into the number {student_id}. Format the column as text."
    if not is_student_id(student_id):
        return f"{student_id!r} cannot be an id, which holds only letters, digits and . _ - @ + '"
    return None
