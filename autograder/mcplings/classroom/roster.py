"""Reads a list of students: a plain CSV, Canvas's gradebook export, or Moodle's participants or grades."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from mcplings.base.errors import UsageError
from mcplings.base.logins import student_key
from mcplings.classroom.table import heading, read_table
from mcplings.record.facts import Enrolment
from mcplings.record.students import is_student_id


def _headings(text: str) -> tuple[str, ...]:
    return tuple(map(heading, text.split(",")))


# English first, and then other languages in which an LMS or a registrar writes them.
EMAIL = _headings("email, email address, mail")
FIRST = _headings(
    "first name, given name, first, forename, Vorname, prénom, nombre, nome, voornaam, imię, имя, tên, 名"
)
LAST = _headings(
    "last name, surname, family name, last, Nachname, nom, nom de famille, apellido, apellidos, sobrenome, cognome, "
    "achternaam, nazwisko, фамилия, họ, 姓"
)
NAME = _headings("student, full name, name, student name, họ và tên, 姓名, 氏名")
# In order of preference. A login comes first, since the exchange knows a student by it.
ID = _headings(
    "SIS login id, username, login, login id, net id, Anmeldename, Benutzername, nom d'utilisateur, nombre de usuario, "
    "gebruikersnaam, логин, 用户名, id, student id, user id, student number"
)
NUMBER = _headings("Matrikelnummer, mã sinh viên, 学号, 学籍番号")
KNOWN = (*ID, *NUMBER, *EMAIL, *FIRST, *LAST, *NAME, "idnumber", "lmsuserid", "section")
ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.\w+")

CANVAS = (("student", "section"), ("sisloginid",), ("sisuserid",))
"""Any of these tells that the column `id` is Canvas's own."""

AS_A_NUMBER = re.compile(r"\d+[.,]\d+(E\+?\d+)?|\d+E\+\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Columns:
    """The headings that the teacher has named."""

    id: str | None = None
    first_name: str | None = None
    last_name: str | None = None
    email: str | None = None


@dataclass(frozen=True)
class Roster:
    students: list[Enrolment]
    encoding: str
    unread: list[str]
    """The headings, if none of them gave the students' names."""


def read_roster(path: Path, named: Columns | None = None, encoding: str | None = None) -> Roster:
    given = {field: heading(text) for field, text in asdict(named or Columns()).items() if text}
    table = read_table(path, (*given.values(), *KNOWN), encoding)
    headings = ", ".join(map(repr, filter(None, table.headings))) or "nothing"
    for field in [field for field, name in given.items() if name not in table.columns]:
        raise UsageError(f"{path} has no column headed {getattr(named, field)!r}. Its first row has {headings}.")
    canvas = "id" in table.columns and any(set(names) <= set(table.columns) for names in CANVAS)
    rows = {line: row for line, row in table.rows.items() if not (canvas and _is_canvas_filler(row))}

    emails = (*EMAIL, *(name for name in table.columns if _holds_addresses(name, rows.values())))
    usual = {"id": (*ID, *NUMBER, *emails, "idnumber"), "first_name": FIRST, "last_name": LAST, "email": emails}
    wanted = usual | {field: (name,) for field, name in given.items()}
    column = next((name for name in wanted["id"] if any(row.get(name) for row in rows.values())), None)
    if column is None or any(ADDRESS.fullmatch(text) for text in table.headings):
        if set(wanted["id"]) & set(table.columns) and not rows:
            raise UsageError(f"{path} lists no students.")
        raise UsageError(
            f"{path} has no column headed id, username or email: its first row has {headings}. "
            "Name the one that holds each student's id with --id-column, or add a row of headings."
        )

    students: dict[str, tuple[int, Enrolment]] = {}
    for line, row in rows.items():
        student = _student(row, column, wanted, canvas)
        if problem := _problem(student.student):
            raise UsageError(f"{path}, line {line}: {problem}")
        first_line, first = students.setdefault(student_key(student.student), (line, student))
        if first != student:
            raise UsageError(f"{path}, lines {first_line} and {line}: two students have the id {student.student!r}.")
    found = [student for _, student in students.values()]
    unread = [text for text in table.headings if text and heading(text) not in (column, *wanted["email"])]
    return Roster(found, table.encoding, [] if any(each.first_name or each.last_name for each in found) else unread)


def _holds_addresses(column: str, rows: Iterable[dict[str, str]]) -> bool:
    cells = [row[column] for row in rows if row.get(column)]
    return column not in KNOWN and bool(cells) and all(map(ADDRESS.fullmatch, cells))


def _is_canvas_filler(row: dict[str, str]) -> bool:
    """The rows of points and posting policies, and the student of Canvas's Student View."""
    name = row.get("student") or ", ".join(filter(None, (row.get("lastname"), row.get("firstname"))))
    return name in ("Points Possible", "Student, Test") or not (name or row.get("id"))


def _student(row: dict[str, str], column: str, wanted: dict[str, tuple[str, ...]], canvas: bool) -> Enrolment:
    def cell(names: tuple[str, ...]) -> str:
        return next((row[name] for name in names if row.get(name)), "")

    first, last = cell(wanted["first_name"]), cell(wanted["last_name"])
    if first and not last:  # In German, Name beside Vorname is the family name.
        last = cell(("name",))
    elif last and not first and column != "name":
        first = cell(("name",)).removesuffix(last).removeprefix(f"{last},").strip()
    if not first and not last and column not in NAME:  # Only a comma says which part is the family name.
        last, _, first = (part.strip() for part in cell(NAME).partition(","))
    lms_user_id = re.sub(r"[.,]0+$", "", cell(("id",) if canvas else ("lmsuserid",)))
    email = cell(wanted["email"])
    return Enrolment(
        student=row.get(column, ""), first_name=first, last_name=last, email=email, lms_user_id=lms_user_id
    )


def _problem(student_id: str) -> str | None:
    if not student_id:
        return "it has no id. Fill it in, remove the row, or name another column with --id-column."
    if AS_A_NUMBER.fullmatch(student_id):
        return f"a spreadsheet has turned the id into the number {student_id}. Format the column as text."
    if not is_student_id(student_id):
        return f"{student_id!r} cannot be an id, which holds only letters, digits and . _ - @ + '"
    return None
