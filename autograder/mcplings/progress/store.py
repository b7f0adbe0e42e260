"""The progress database. Any number of kernels and terminals may use it at once."""

import json
import logging
import sqlite3
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from mcplings.base.errors import UsageError
from mcplings.base.files import unused_name, write_atomically
from mcplings.progress.tables import BUSY_SECONDS, COLUMNS, SCHEMA, VERSION, Row, insert
from mcplings.verdict.report import Report

T = TypeVar("T")
# A busy, full or read-only disk is not damage. SQLITE_ERROR is a missing table or column.
DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


@dataclass(frozen=True)
class Attempt:
    at: datetime
    source: str
    report: Report


@dataclass(frozen=True)
class QuizAnswer:
    at: datetime
    question: str
    """The lesson's id and the question's, as in `02_weather_search/hash_in_url`."""
    choice: str
    """The text of the option."""
    correct: bool


class Progress:
    def __init__(self, path: Path) -> None:
        self.path = path

    def record_attempt(self, source: str, report: Report) -> None:
        self._add("attempts", report.exercise, source, json.dumps(report.to_json()))

    def record_hint(self, exercise_id: str, number: int) -> None:
        self._add("hints", exercise_id, number)

    def record_quiz_answer(self, question: str, choice: str, correct: bool) -> None:
        self._add("quiz_answers", question, choice, correct)

    def attempts(self, exercise_id: str | None = None) -> list[Attempt]:
        """Oldest first."""
        query = "SELECT at, source, report FROM attempts WHERE exercise = coalesce(?, exercise) ORDER BY at, rowid"
        return self.use(
            lambda db: [
                Attempt(datetime.fromisoformat(at), source, Report.from_json(json.loads(report)))
                for at, source, report in db.execute(query, [exercise_id])
            ]
        )

    def hints_shown(self) -> dict[str, int]:
        """How many hints each exercise has shown."""
        return self.use(lambda db: dict(db.execute("SELECT exercise, max(number) FROM hints GROUP BY exercise")))

    def quiz_answers(self) -> list[QuizAnswer]:
        """Oldest first."""
        query = "SELECT at, question, choice, correct FROM quiz_answers ORDER BY at, rowid"
        return self.use(
            lambda db: [
                QuizAnswer(datetime.fromisoformat(at), question, choice, bool(correct))
                for at, question, choice, correct in db.execute(query)
            ]
        )

    def size(self) -> int:
        """How many rows there are. It changes whenever anything is recorded."""
        query = "SELECT " + " + ".join(f"(SELECT count(*) FROM {table})" for table in COLUMNS)
        return self.use(lambda db: int(db.execute(query).fetchone()[0]))

    def merge(self, tables: Mapping[str, Sequence[Row]]) -> dict[str, int]:
        """Add the rows that are new, and give how many each table gained."""
        return self.use(lambda db: insert(db, tables))

    def damaged_copies(self) -> list[Path]:
        return sorted(self.path.parent.glob(f"{self.path.stem} (damaged)*"))

    def use(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Do some work on the database. If that finds it damaged, do it again on what can be rescued."""
        try:
            try:
                return self._open_for(work)
            except (sqlite3.DatabaseError, ValueError, KeyError, TypeError) as error:
                if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF not in DAMAGE_CODES:
                    raise
            from mcplings.progress.recovery import recover  # It imports pydantic, which is slow.

            recover(self.path, keep_as=self.path.with_stem(f"{self.path.stem} (damaged)"))
            return self._open_for(work)
        except sqlite3.Error as error:
            raise UsageError(f"Cannot use the progress file {self.path}: {error}. It is left as it is.") from None

    def _add(self, table: str, *values: object) -> None:
        self.merge({table: [(uuid.uuid4().hex, datetime.now(UTC).isoformat(timespec="microseconds"), *values)]})

    def _holds_anything(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0

    def _create(self) -> None:
        """The file appears whole, so one that is empty has lost what it held, as after a copy to a full disk."""
        with closing(sqlite3.connect(self.path.with_suffix(".lock"), timeout=BUSY_SECONDS)) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            if self._holds_anything():
                return  # Another kernel got here first.
            was_emptied = self.path.exists()
            with closing(sqlite3.connect(":memory:")) as db:
                db.executescript(SCHEMA)
                write_atomically(self.path, db.serialize())
            if was_emptied:
                write_atomically(unused_name(self.path.with_stem(f"{self.path.stem} (damaged)")), b"")
                logging.getLogger("mcplings").warning(
                    f"The progress file {self.path} was empty, so a new one is begun. Your answers and notebooks are "
                    "untouched. If you have an export, `mcplings merge` brings its attempts back."
                )

    def _open_for(self, work: Callable[[sqlite3.Connection], T]) -> T:
        if not self._holds_anything():
            self._create()
        with closing(sqlite3.connect(self.path, timeout=BUSY_SECONDS)) as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise UsageError(f"{self.path} was written by a newer mcplings, and is left as it is. Please upgrade.")
            if version == 0:
                db.executescript(SCHEMA)
            return work(db)
