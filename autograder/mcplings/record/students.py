"""Who is in a class."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

from mcplings.base.logins import student_key
from mcplings.record.facts import Enrolment, Fact, Withdrawal

STUDENT_ID = re.compile(r"\w[\w.@+'-]{0,127}")


@dataclass(frozen=True)
class Student:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""
    enrolled: bool = False
    """False for someone who is known only by their work."""
    withdrawn: bool = False

    @property
    def name(self) -> str:
        return ", ".join(filter(None, (self.last_name, self.first_name))) or self.id

    @property
    def details(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in ("first_name", "last_name", "email", "lms_user_id")}


def is_student_id(text: str) -> bool:
    """It becomes the name of a folder, and part of an address in Formgrader."""
    return bool(STUDENT_ID.fullmatch(text))


class Students:
    """A student's id is spelled as the roster first had it."""

    def __init__(self, facts: Iterable[Fact], others: Iterable[str]) -> None:
        """`others` are the names under which work has come in."""
        self._by_key: dict[str, Student] = {}
        for fact in facts:
            known = self._by_key.get(key := student_key(fact.student))
            if isinstance(fact, Enrolment):
                details = {name: value for name, value in asdict(fact).items() if name not in ("student", "lesson")}
                spelling = known.id if known and known.enrolled else fact.student
                self._by_key[key] = Student(spelling, **details, enrolled=True)
            elif isinstance(fact, Withdrawal):
                self._by_key[key] = replace(known or Student(fact.student), withdrawn=True)
        for name in others:
            self._by_key.setdefault(student_key(name), Student(name))
        self._by_email: dict[str, list[Student]] = {}
        for student in self._by_key.values():
            self._by_email.setdefault(student.email.lower(), []).append(student)

    @property
    def everyone(self) -> list[Student]:
        return sorted(self._by_key.values(), key=lambda student: student.id)

    @property
    def present(self) -> list[Student]:
        return [student for student in self.everyone if not student.withdrawn]

    def get(self, name: str) -> Student | None:
        return self._by_key.get(student_key(name))

    def find(self, name: str) -> Student | None:
        """By id, or by an email address that only one student has."""
        with_address = self._by_email.get(name.lower(), []) if name else []
        return self.get(name) or (with_address[0] if len(with_address) == 1 else None)
