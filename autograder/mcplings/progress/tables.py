"""The tables of a progress file. Rows are only ever added, and each has a random id, so two copies can be merged."""

import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any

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
COLUMNS = {
    "attempts": ("id", "at", "exercise", "source", "report"),
    "hints": ("id", "at", "exercise", "number"),
    "quiz_answers": ("id", "at", "question", "choice", "correct"),
}

Row = tuple[Any, ...]


def insert(db: sqlite3.Connection, tables: Mapping[str, Sequence[Row]]) -> dict[str, int]:
    """Add the rows whose ids are new, all or none. Gives how many each table gained."""
    added = {}
    with db:
        for table, rows in tables.items():
            marks = ", ".join("?" * len(COLUMNS[table]))
            added[table] = db.executemany(f"INSERT INTO {table} VALUES ({marks}) ON CONFLICT DO NOTHING", rows).rowcount
    return added
