"""Works out whose each file in an LMS's zip is, and never guesses between two students."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath

import dateutil.parser

from mcplings.base.errors import UsageError
from mcplings.classroom.table import read_table
from mcplings.record.facts import HandIn, in_utc
from mcplings.record.students import Students

# NAME_[LATE_]USER_ATTACHMENT_FILE, and NAME_PARTICIPANT_assignsubmission_file[_][/]FILE.
CANVAS = re.compile(r"(?P<prefix>(?:[^/]*?_)??(?P<user>\d+)_\d+_)[^/]+")
MOODLE = re.compile(r"(?P<prefix>(?P<name>[^/_]*)_(?P<participant>\d+)_assignsubmission_)[a-z]+[_/].*", re.DOTALL)


@dataclass(frozen=True)
class Owner:
    student: str
    lms: str = ""
    prefix: str = ""
    time: datetime | None = None


class Unplaced(LookupError):
    def __init__(self, cause: str, candidates: Sequence[str] = ()) -> None:
        super().__init__(cause)
        self.candidates = candidates


def upload_name(path: str) -> str:
    """What is the same for all the files of one upload, in every download."""
    return f"{found['name']}_{found['participant']}" if (found := _moodle_match(path)) else path


class Owners:
    def __init__(self, students: Students, paths: list[str], worksheet: Path | None, earlier: list[HandIn]) -> None:
        self._students = students
        self._by: dict[tuple[str, str], set[str]] = defaultdict(set)
        for student in students.everyone:
            self._by["email", student.email.casefold()].add(student.id)
            self._by["Canvas ID", student.lms_user_id].add(student.id)
            for name in (student.first_name + student.last_name, student.last_name + student.first_name):
                self._by["name", _letters(name)].add(student.id)
        self._known = {each.prefix: each.student for each in earlier if each.lms == "moodle" and each.time}
        self._worksheet = _read_worksheet(worksheet) if worksheet else None

        uploads = [found for found in map(_moodle_match, paths) if found]
        self._participants = defaultdict(set)
        for found in uploads:
            self._participants[_letters(found["name"])].add(found["participant"])
        if self._worksheet is not None and not any(found["participant"] in self._worksheet for found in uploads):
            raise UsageError(
                f"{worksheet} lists none of the uploads in this zip. Download both from the same Moodle assignment."
            )
        self._shared = len(os.path.commonprefix([PurePosixPath(path).parts[:-1] for path in paths]))
        """How many folders hold the whole zip."""
        self._named_at: dict[int, set[str]] = defaultdict(set)
        for path in paths:
            for depth, student_id in self._named_in(path).items():
                self._named_at[depth].add(student_id)

    def of(self, path: str) -> Owner:
        if found := _moodle_match(path):
            return self._moodle(found)
        found = CANVAS.fullmatch(PurePosixPath(path).name)
        if found and ("Canvas ID", found["user"]) in self._by:
            return Owner(self._one("Canvas ID", found["user"]), "canvas", found["prefix"])
        if not (named := self._named_in(path)):
            raise Unplaced(f"the roster has no Canvas ID {found['user']}" if found else "its name is no student's id")
        # 01/02.ipynb: the level of the zip that names the most students is the one that is about students.
        most = max(len(self._named_at[depth]) for depth in named)
        students = sorted({student for depth, student in named.items() if len(self._named_at[depth]) == most})
        if most == 1 and max(named) < self._shared and any(len(each) > 1 for each in self._named_at.values()):
            raise Unplaced("its name is no student's id")
        if len(students) > 1:
            raise Unplaced(f"its path names both {' and '.join(students)}", students)
        return Owner(students[0])

    def _named_in(self, path: str) -> dict[int, str]:
        names = (*PurePosixPath(path).parts[:-1], PurePosixPath(path).stem)
        return {depth: student.id for depth, name in enumerate(names) if (student := self._students.find(name))}

    def _moodle(self, found: re.Match[str]) -> Owner:
        """The number in the name is not the user's id, and differs from one assignment to the next."""
        email, time = (self._worksheet or {}).get(found["participant"], ("", None))
        prefix, name = found["prefix"] + "file_", _letters(found["name"])
        if email and ("email", email.casefold()) in self._by:
            return Owner(self._one("email", email.casefold()), "moodle", prefix, time)
        if student := self._students.get(email or self._known.get(prefix, "")):
            return Owner(student.id, "moodle", prefix, time)
        by_name = self._one("name", name, "; Moodle's --worksheet tells them apart")
        if len(self._participants[name]) > 1:
            raise Unplaced("two uploads have that name; --worksheet and the roster's emails tell them apart", [by_name])
        if email and (student := self._students.get(by_name)) and student.email:
            raise Unplaced(f"the worksheet gives it to {email}, and the roster has {student.email}", [by_name])
        return Owner(by_name, "moodle", prefix, time)

    def _one(self, kind: str, key: str, advice: str = "") -> str:
        students = sorted(self._by.get((kind, key), ())) if key else []
        if len(students) > 1:
            raise Unplaced(f"{' and '.join(students)} have that {kind}{advice}", students)
        if not students:
            raise Unplaced(f"nobody on the roster has that {kind}")
        return students[0]


def _moodle_match(path: str) -> re.Match[str] | None:
    """The zip may have been unpacked and packed again, inside a folder."""
    parts = PurePosixPath(path).parts
    return next(filter(None, (MOODLE.fullmatch("/".join(parts[start:])) for start in range(len(parts)))), None)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def _read_worksheet(path: Path) -> dict[str, tuple[str, datetime | None]]:
    """Moodle's grading worksheet: each participant's address, and when they last uploaded, in local time."""
    table = read_table(path, ("identifier", "emailaddress", "lastmodifiedsubmission"))
    if "identifier" not in table.columns:
        raise UsageError(f"{path} is not Moodle's grading worksheet in English: it has no column Identifier.")
    participants = {}
    for line, row in table.rows.items():
        text = row.get("lastmodifiedsubmission", "").strip("-")
        try:
            time = in_utc(dateutil.parser.parse(text)) if text else None
            if time and time != in_utc(dateutil.parser.parse(text, dayfirst=not text[:4].isdigit())):
                raise ValueError(text)
        except (ValueError, OverflowError):
            raise UsageError(f"{path}, line {line}: {text!r} is not one clear time. Download it again.") from None
        participants[re.sub(r"\D", "", row.get("identifier", ""))] = (row.get("emailaddress", ""), time)
    return participants
