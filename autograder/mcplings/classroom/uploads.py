"""Takes in an LMS's zip of uploads, and makes the zip of feedback that the LMS takes back."""

import json
import re
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath

import dateutil.parser
import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_output

from mcplings.base.errors import UsageError
from mcplings.batch.handed_in import MAX_NOTEBOOKS
from mcplings.classroom.course import ClassCourse, read_record
from mcplings.classroom.lateness import as_stored
from mcplings.classroom.recording import TIMESTAMP, fingerprint
from mcplings.classroom.table import read_table
from mcplings.course.answers import MAX_NOTEBOOK_BYTES

# NAME_[LATE_]USER_ATTACHMENT_FILE, and NAME_PARTICIPANT_assignsubmission_file[_][/]FILE.
CANVAS = re.compile(r"(?P<prefix>(?:[^/]*?_)??(?P<user>\d+)_\d+_)[^/]+")
MOODLE = re.compile(r"(?P<prefix>(?P<name>[^/_]*)_(?P<participant>\d+)_assignsubmission_)[a-z]+[_/].*", re.DOTALL)
UPLOAD = "upload.json"
"""Beside a collected upload: what the LMS called it."""
MAX_UNPACKED_BYTES = 5_000_000_000
BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError, EOFError)


@dataclass
class Collected:
    new: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Owner:
    student: str
    lms: str = ""
    prefix: str = ""
    time: datetime | None = None


class Owners:
    """Works out whose each file is, and never guesses between two students."""

    def __init__(self, class_: ClassCourse, worksheet: Path | None) -> None:
        self.by: dict[tuple[str, str], set[str]] = defaultdict(set)
        for student in class_.gradebook.students:
            first, last = student.first_name or "", student.last_name or ""
            self.by["id", student.id.casefold()].add(student.id)
            self.by["email", (student.email or "").casefold()].add(student.id)
            self.by["canvas", student.lms_user_id].add(student.id)
            for name in (first + last, last + first):
                self.by["name", _letters(name)].add(student.id)
        self.worksheet = _read_worksheet(worksheet) if worksheet else {}

    def of(self, path: str) -> Owner:
        parts = PurePosixPath(path).parts
        for start in range(len(parts)):  # The zip may have been unpacked and packed again, inside a folder.
            if found := MOODLE.fullmatch("/".join(parts[start:])):
                return self._moodle(found)
        found = CANVAS.fullmatch(parts[-1])
        if found and ("canvas", found["user"]) in self.by:
            return Owner(self._one("canvas", found["user"]), "canvas", found["prefix"])
        for name in (*parts[:-1], PurePosixPath(path).stem):
            if ("id", name.casefold()) in self.by:
                return Owner(self._one("id", name.casefold()))
        raise LookupError(f"the roster has no Canvas ID {found['user']}" if found else "its name is no student's id")

    def _moodle(self, found: re.Match[str]) -> Owner:
        """The number in the name is not the user's id, and differs from one assignment to the next."""
        email, time = self.worksheet.get(found["participant"], ("", None))
        student = self._one("email", email.casefold()) if email else self._one("name", _letters(found["name"]))
        return Owner(student, "moodle", found["prefix"] + "file_", time)

    def _one(self, kind: str, key: str) -> str:
        students = sorted(self.by.get((kind, key), ())) if key else []
        if len(students) > 1:
            raise LookupError(f"{' and '.join(students)} have that {kind}; Moodle's --worksheet tells names apart")
        if not students:
            raise LookupError(f"nobody on the roster has that {kind}")
        return students[0]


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
            time = dateutil.parser.parse(text).astimezone() if text else None
            if time and time != dateutil.parser.parse(text, dayfirst=not text[:4].isdigit()).astimezone():
                raise ValueError(text)
        except (ValueError, OverflowError):
            raise UsageError(f"{path}, line {line}: {text!r} is not one clear time. Download it again.") from None
        participants[re.sub(r"\D", "", row.get("identifier", ""))] = (row.get("emailaddress", ""), time)
    return participants


def collect_zip(class_: ClassCourse, lesson_id: str, path: Path, worksheet: Path | None) -> Collected:
    owners, collected = Owners(class_, worksheet), Collected()
    uploads: dict[str, list[tuple[Owner, zipfile.ZipInfo]]] = defaultdict(list)
    try:
        archive = zipfile.ZipFile(path)
    except (OSError, zipfile.BadZipFile) as error:
        raise UsageError(f"Cannot read {path} as a zip: {error}.") from None
    with archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise UsageError(f"{path} unpacks to over the limit of {MAX_UNPACKED_BYTES:,} bytes.")
        for member in filter(_is_work, archive.infolist()):
            try:
                owner = owners.of(member.filename)
                uploads[owner.student].append((owner, member))
            except LookupError as error:
                collected.problems.append(f"{member.filename!r} was not collected: {error}.")
        for student, files in sorted(uploads.items()):
            with tempfile.TemporaryDirectory(dir=class_.root, prefix=".") as scratch:
                draft = Path(scratch, lesson_id)
                draft.mkdir()
                try:
                    _unpack_all(archive, files, draft)
                except (UsageError, OSError, *BROKEN_ZIP) as error:
                    # An empty folder is left, so that the student counts as not graded, and never as missing.
                    collected.problems.append(f"The upload of {student} cannot be graded: {error}")
                    shutil.rmtree(draft)
                    draft.mkdir()
                changed = _install(class_, lesson_id, files[0][0], draft)
            (collected.new if changed else collected.unchanged).append(student)
    return collected


def _is_work(member: zipfile.ZipInfo) -> bool:
    parts = PurePosixPath(member.filename).parts
    return bool(parts) and not member.is_dir() and not any(part.startswith((".", "__MACOSX")) for part in parts)


def _install(class_: ClassCourse, lesson_id: str, owner: Owner, draft: Path) -> bool:
    """Whether it differs from what was there. That is moved to replaced/, not deleted."""
    folder = class_.folder("submitted", owner.student, lesson_id)
    if owner.time:
        (draft / TIMESTAMP).write_text(f"{as_stored(owner.time)} UTC", encoding="utf-8")
    (draft / UPLOAD).write_text(json.dumps({"lms": owner.lms, "prefix": owner.prefix}), encoding="utf-8")
    if folder.exists():
        if fingerprint(folder) == fingerprint(draft):
            return False
        kept = class_.folder("replaced", owner.student, lesson_id)
        kept.mkdir(parents=True, exist_ok=True)
        shutil.move(folder, kept / str(len(list(kept.iterdir())) + 1))
    # With no time to compare, nbgrader would take the old grading for the new work's.
    shutil.rmtree(class_.folder("autograded", owner.student, lesson_id), ignore_errors=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft.rename(folder)
    return True


def _unpack_all(archive: zipfile.ZipFile, files: list[tuple[Owner, zipfile.ZipInfo]], into: Path) -> None:
    if len({owner.prefix for owner, _ in files if owner.lms == "moodle"}) > 1:
        raise UsageError("two Moodle participants have that name. Add --worksheet to tell them apart.")
    for owner, member in files:
        _unpack(archive, member, owner.prefix, into, nested=False)
    if not any(into.iterdir()):
        raise UsageError(f"it holds no notebook, only {PurePosixPath(files[0][1].filename).name!r}.")


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, prefix: str, into: Path, nested: bool) -> None:
    """Notebooks only, also out of a student's own zip. No path in an archive is used as a path."""
    name = re.sub(r"[^\w. -]", "_", PurePosixPath(member.filename).name.removeprefix(prefix))[-100:].lstrip(".")
    is_zip = name.lower().endswith(".zip") and not nested
    if not is_zip and not name.lower().endswith(".ipynb"):
        return
    count = len(list(into.iterdir()))
    if member.file_size > MAX_NOTEBOOK_BYTES or count >= MAX_NOTEBOOKS:
        raise UsageError(f"it is over the limit of {MAX_NOTEBOOKS} notebooks of {MAX_NOTEBOOK_BYTES:,} bytes.")
    with archive.open(member) as source:
        if is_zip:
            with zipfile.ZipFile(source) as inner:
                for each in filter(_is_work, inner.infolist()):
                    _unpack(inner, each, "", into, nested=True)
        else:
            with (into / (f"{count} {name}" if (into / name).exists() else name)).open("wb") as target:
                shutil.copyfileobj(source, target)


def write_feedback_zip(class_: ClassCourse, lesson_id: str, students: list[str], path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for student in students:
            page = (class_.folder("feedback", student, lesson_id) / f"{lesson_id}.html").read_text(encoding="utf-8")
            upload = read_record(class_.folder("submitted", student, lesson_id) / UPLOAD)
            prefix = upload["prefix"] if upload.get("lms") else f"{student}_"
            if upload.get("lms") == "canvas":  # Canvas gives a returned file the name of the student's notebook.
                archive.writestr(f"{prefix}feedback.ipynb", _as_notebook(page))
            else:
                archive.writestr(f"{prefix}feedback.html", page)


def _as_notebook(page: str) -> str:
    output = new_output("display_data", {"text/html": page[page.index("<main>") :]})
    return str(nbformat.writes(new_notebook(cells=[new_code_cell("# Feedback", outputs=[output])])))
