"""Turns the files of a hand-in into a fact, whichever way they came."""

import os
import stat
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader.utils import parse_utc

from mcplings.batch.handed_in import MAX_NOTEBOOKS, read_folder
from mcplings.classroom.written import written_answers
from mcplings.course.answers import MAX_NOTEBOOK_BYTES
from mcplings.course.catalog import Lesson
from mcplings.course.own_variants import lesson_for
from mcplings.record.facts import HandIn
from mcplings.record.store import Record

TIMESTAMP, SECRET = "timestamp.txt", "submission_secret.txt"
MAX_STAMP_BYTES = 1000
TOO_MUCH = f"it is over the limit of {MAX_NOTEBOOKS} notebooks, or of {MAX_NOTEBOOK_BYTES:,} bytes"


@dataclass
class Files:
    """What a folder in nbgrader's layout holds."""

    notebooks: dict[str, bytes] = field(default_factory=dict)
    time: datetime | None = None
    secret: str = ""
    stats: list[os.stat_result] = field(default_factory=list)
    """Of the notebooks, as they were read."""
    refused: list[str] = field(default_factory=list)

    @property
    def modified(self) -> datetime:
        """In steps of two seconds, as in a zip."""
        seconds = max((each.st_mtime for each in self.stats), default=0)
        return datetime.fromtimestamp(max(0, min(seconds, datetime.now().timestamp())) // 2 * 2)


def is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb") and not name.startswith(".")


def canvas_serial(prefix: str) -> int | None:
    """The last number in NAME_USER_ATTACHMENT_."""
    number = prefix.rstrip("_").rpartition("_")[2]
    return int(number) if number.isdecimal() else None


def read_files(folder: Path) -> Files:
    """A student may control the folder: a link could lead to the solutions, and a pipe would never end."""
    files, room = Files(), MAX_NOTEBOOK_BYTES
    for name in sorted(filter(is_notebook, os.listdir(folder))):
        try:
            if len(files.notebooks) >= MAX_NOTEBOOKS:
                raise ValueError(TOO_MUCH)
            files.notebooks[name], status = _read(folder / name, room)
            files.stats.append(status)
            room -= status.st_size
        except ValueError as error:
            files.refused.append(f"{name!r} was left out: {error}.")
    with suppress(ValueError, OverflowError, TypeError):
        files.time = parse_utc(_read(folder / TIMESTAMP, MAX_STAMP_BYTES)[0].decode("utf-8-sig").strip())
    with suppress(ValueError):
        files.secret = _read(folder / SECRET, MAX_STAMP_BYTES)[0].decode()
    return files


def _read(path: Path, limit: int) -> tuple[bytes, os.stat_result]:
    flags = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    try:
        if not stat.S_ISREG(path.lstat().st_mode):
            raise ValueError("it is a link, a folder or a device, not a notebook")
        with open(path, "rb", opener=lambda name, mode: os.open(name, mode | flags)) as file:
            if (size := os.fstat(file.fileno()).st_size) > limit:
                raise ValueError(TOO_MUCH)
            return file.read(size) or b"", os.fstat(file.fileno())
    except OSError as error:
        raise ValueError(f"it cannot be read ({error.strerror})") from None


def take(
    record: Record, lesson: Lesson, student: str, notebooks: Mapping[str, bytes], refusal: str = "", **about: Any
) -> HandIn:
    """Store the bytes, and give the fact to add. `refusal` says why there are no notebooks, if there are none."""
    work, folder = record.keep(notebooks)
    lesson = lesson_for(lesson, student)
    found = read_folder(lesson, record.work(folder))
    error = (refusal if not notebooks else None) or found.error
    blank = (
        not error
        and all(found.answers.get(each.id, each.starter) == each.starter for each in lesson.exercises)
        and all(each.blank or each.text is None for each in written_answers(lesson, found.notebook).values())
    )
    return HandIn(student=student, lesson=lesson.id, work=work, folder=folder, error=error, blank=blank, **about)
