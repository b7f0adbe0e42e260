"""The verdicts that a folder of submissions has had so far. They let a batch resume, and skip what has not changed."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path

from mcplings.base.errors import UsageError
from mcplings.batch.jobs import Verdict
from mcplings.verdict.report import CheckResult, new_seed

FILE_NAME = ".mcplings-verdicts.sqlite3"
SCHEMA = """
CREATE TABLE IF NOT EXISTS verdicts (key TEXT PRIMARY KEY, checks TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS seed (only INTEGER PRIMARY KEY, seed INTEGER NOT NULL);
"""


class Verdicts:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def seed(self) -> int:
        """Drawn the first time, and the same from then on."""
        self._database.execute("INSERT OR IGNORE INTO seed VALUES (1, ?)", (new_seed(),))
        return int(self._database.execute("SELECT seed FROM seed").fetchone()[0])

    def __contains__(self, key: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM verdicts WHERE key = ?", (key,)).fetchone())

    def __getitem__(self, key: str) -> Verdict:
        (checks,) = self._database.execute("SELECT checks FROM verdicts WHERE key = ?", (key,)).fetchone()
        return tuple(CheckResult(**check) for check in json.loads(checks))

    def __setitem__(self, key: str, verdict: Verdict) -> None:
        checks = json.dumps([asdict(check) for check in verdict])
        self._database.execute("INSERT OR IGNORE INTO verdicts VALUES (?, ?)", (key, checks))


@contextmanager
def open_verdicts(folder: Path) -> Iterator[Verdicts]:
    """In a folder that cannot be written, they last only for this run."""
    path = folder / FILE_NAME
    try:
        if writable := os.access(folder, os.W_OK):
            path.touch(mode=0o600)  # It holds the seed.
        with closing(sqlite3.connect(path if writable else "", timeout=60, isolation_level=None)) as database:
            database.executescript(SCHEMA)
            yield Verdicts(database)
    except sqlite3.DatabaseError as error:
        raise UsageError(f"Cannot use {path}: {error}. Without that file, every answer is graded afresh.") from None
