"""The progress database. Rows are only ever added, and each has a random id, so two copies can be merged."""

import json
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from mcplings.errors import UsageError
from mcplings.grading.report import Report

VERSION = 1
BUSY_SECONDS = 60
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS attempts (
    id TEXT PRIMARY KEY, at TEXT NOT NULL, exercise TEXT NOT NULL, source TEXT NOT NULL, report TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS hints (
    id TEXT PRIMARY KEY, at TEXT NOT NULL, exercise TEXT NOT NULL, number INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS quiz_answers (
    id TEXT PRIMARY KEY, at TEXT NOT NULL, question TEXT NOT NULL, choice TEXT NOT NULL, correct INTEGER NOT NULL);
PRAGMA user_version = {VERSION};
COMMIT;
"""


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

    def quiz_answers(self) -> list[QuizAnswer]:
        """Oldest first."""
        with self._open() as db:
            rows = db.execute("SELECT at, question, choice, correct FROM quiz_answers ORDER BY at, rowid").fetchall()
        return [QuizAnswer(datetime.fromisoformat(at), key, choice, bool(right)) for at, key, choice, right in rows]

    def attempts(self, exercise_id: str | None = None) -> list[Attempt]:
        """Oldest first."""
        query = "SELECT at, source, report FROM attempts WHERE exercise = coalesce(?, exercise) ORDER BY at, rowid"
        with self._open() as db:
            rows = db.execute(query, [exercise_id]).fetchall()
        return [
            Attempt(datetime.fromisoformat(at), source, Report.from_json(json.loads(report)))
            for at, source, report in rows
        ]

    def hints_shown(self) -> dict[str, int]:
        """How many hints each exercise has shown."""
        with self._open() as db:
            return dict(db.execute("SELECT exercise, max(number) FROM hints GROUP BY exercise"))

    def _add(self, table: str, *values: object) -> None:
        row = (uuid.uuid4().hex, datetime.now(UTC).isoformat(timespec="microseconds"), *values)
        with self._open() as db, db:
            db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=BUSY_SECONDS)) as db:
                (version,) = db.execute("PRAGMA user_version").fetchone()
                if version > VERSION:
                    raise UsageError(f"{self.path} was written by a newer mcplings. Upgrade to open it.")
                if version == 0:
                    db.executescript(SCHEMA)
                yield db
        except sqlite3.Error as error:
            raise UsageError(f"Cannot use the progress file {self.path}: {error}. It is left as it is.") from None
