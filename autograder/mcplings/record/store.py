"""The record on disk: facts and verdicts in SQLite, and the bytes of every hand-in beside them."""

import functools
import hashlib
import json
import shutil
import sqlite3
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from pydantic import TypeAdapter

from mcplings.base.errors import UsageError
from mcplings.base.files import write_atomically
from mcplings.base.logins import student_key
from mcplings.batch import verdicts
from mcplings.record.facts import KINDS, Fact, HandIn, in_utc
from mcplings.record.students import Students

VERSION = 1
DATABASE = "facts.db"
SCHEMA = f"""
CREATE TABLE IF NOT EXISTS facts (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, added TEXT NOT NULL,
    kind TEXT NOT NULL, lesson TEXT NOT NULL, student TEXT NOT NULL, body TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS facts_by_lesson ON facts (lesson, student);
CREATE INDEX IF NOT EXISTS facts_by_kind ON facts (kind, student);
CREATE TRIGGER IF NOT EXISTS no_update BEFORE UPDATE ON facts BEGIN SELECT RAISE(ABORT, 'facts are only added'); END;
CREATE TRIGGER IF NOT EXISTS no_delete BEFORE DELETE ON facts BEGIN SELECT RAISE(ABORT, 'facts are only added'); END;
-- What was last written into the class's folders. No grade depends on it.
CREATE TABLE IF NOT EXISTS written (lesson TEXT, student TEXT, body TEXT NOT NULL, PRIMARY KEY (lesson, student));
{verdicts.SCHEMA}
"""


@functools.cache
def _adapter(kind: str) -> TypeAdapter[Fact]:
    return TypeAdapter(KINDS[kind])


class Record:
    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / DATABASE
        folder.mkdir(exist_ok=True)
        self._database = sqlite3.connect(self.path, timeout=60, isolation_level=None)
        try:
            if (version := self._version) > VERSION:
                raise UsageError(f"{self.path} was written by a newer mcplings. Upgrade to open this class.")
            if not version:
                self._database.executescript(f"BEGIN IMMEDIATE; {SCHEMA} COMMIT;")
        except BaseException:
            self.close()
            raise
        self.verdicts = verdicts.Verdicts(self._database)

    @property
    def _version(self) -> int:
        return int(self._database.execute("PRAGMA user_version").fetchone()[0])

    @property
    def is_new(self) -> bool:
        return not self._version

    def declare_ready(self) -> None:
        """As part of the transaction that puts the first facts in."""
        self._database.execute(f"PRAGMA user_version = {VERSION}")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._database.execute("BEGIN IMMEDIATE")
        with self._database:
            yield

    def add(self, *facts: Fact) -> None:
        assert self._database.in_transaction
        for fact in facts:
            kind, now = type(fact).__name__, in_utc(datetime.now()).isoformat()
            body = json.dumps(_adapter(kind).dump_python(fact, exclude_defaults=True), default=datetime.isoformat)
            row = uuid.uuid4().hex, now, kind, fact.lesson, fact.student and student_key(fact.student), body
            self._database.execute("INSERT INTO facts VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)

    @property
    def last_id(self) -> str:
        row = self._database.execute("SELECT id FROM facts ORDER BY number DESC LIMIT 1").fetchone()
        return str(row[0]) if row else ""

    def has(self, fact_id: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM facts WHERE id = ?", (fact_id,)).fetchone())

    def facts(self, lesson: str, student: str = "") -> list[Fact]:
        """Those about the whole class, and those about this student, oldest first."""
        query = "SELECT kind, body FROM facts WHERE lesson = ? AND student IN ('', ?) ORDER BY number"
        return self._read(query, lesson, student and student_key(student))

    def students(self, only: str | None = None) -> Students:
        """The roster, and anyone else who has handed something in."""
        which, values = ("AND student = ?", [student_key(only)]) if only else ("", [])
        roster = self._read(f"SELECT kind, body FROM facts WHERE lesson = '' {which} ORDER BY number", *values)
        first = f"SELECT min(number) FROM facts WHERE kind = '{HandIn.__name__}' {which} GROUP BY student"
        hand_ins = self._read(f"SELECT kind, body FROM facts WHERE number IN ({first})", *values)
        return Students(roster, (each.student for each in hand_ins))

    def _read(self, query: str, *values: str) -> list[Fact]:
        rows = self._database.execute(query, values)
        return [_adapter(kind).validate_python(json.loads(body)) for kind, body in rows]

    def written(self, lesson: str, student: str | None = None) -> dict[str, dict[str, str]]:
        """By each student's key."""
        which, values = ("AND student = ?", [student_key(student)]) if student else ("", [])
        rows = self._database.execute(f"SELECT student, body FROM written WHERE lesson = ? {which}", [lesson, *values])
        return defaultdict(dict, {key: json.loads(body) for key, body in rows})

    def note_written(self, lesson: str, key: str, what: Mapping[str, str]) -> None:
        self._database.execute("INSERT OR REPLACE INTO written VALUES (?, ?, ?)", (lesson, key, json.dumps(what)))

    def work(self, folder: str) -> Path:
        return self.folder / "work" / folder

    def keep(self, files: Mapping[str, bytes]) -> tuple[str, str]:
        """Store a hand-in's notebooks, whole or not at all. Gives its `work` and its `folder`."""
        work, folder = digests(files)
        target = self.work(folder)
        if not target.is_dir():
            target.parent.mkdir(exist_ok=True)
            draft = Path(tempfile.mkdtemp(dir=target.parent, prefix="."))
            try:
                for name, data in files.items():
                    write_atomically(draft / name, data)
                    (draft / name).chmod(0o444)  # Or Jupyter would save over one that was opened to read.
                draft.rename(target)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
        return work, folder

    def close(self) -> None:
        self._database.close()


def digests(files: Mapping[str, bytes]) -> tuple[str, str]:
    """Of the work, and of the folder. A lone notebook is the same work under any name."""
    contents = {name: hashlib.sha256(data).hexdigest() for name, data in sorted(files.items())}
    folder = hashlib.sha256(json.dumps(contents).encode()).hexdigest()
    return next(iter(contents.values())) if len(contents) == 1 else folder, folder[:32]
