"""Carrying progress to another machine, as one JSON file."""

import json
import sqlite3
from pathlib import Path

import pydantic_core
from pydantic import BaseModel, ValidationError

from mcplings.base.errors import UsageError
from mcplings.base.files import write_atomically
from mcplings.course.answers import read_text
from mcplings.progress.records import AttemptRecord, HintRecord, QuizRecord, Record, record_of
from mcplings.progress.store import Progress
from mcplings.progress.tables import COLUMNS, VERSION
from mcplings.verdict.text import printable

FORMAT = "mcplings-progress"
MAX_EXPORT_BYTES = 100_000_000

Records = dict[str, list[Record]]


class Export(BaseModel):
    attempts: list[AttemptRecord]
    hints: list[HintRecord]
    quiz_answers: list[QuizRecord]


def export(progress: Progress, path: Path) -> dict[str, int]:
    """Gives how many rows of each table were written. A file is replaced only if nothing in it would be lost."""
    records = progress.use(_all_records)
    if path.exists() and not _is_part_of(records, path):
        raise UsageError(f"{path} holds something that your progress does not. Merge it first, or choose another name.")
    tables = {table: [record.model_dump() for record in rows] for table, rows in records.items()}
    data = json.dumps({"format": FORMAT, "version": VERSION, **tables}, indent=1).encode() + b"\n"
    if len(data) > MAX_EXPORT_BYTES:
        raise UsageError(f"The export would be over the limit of {MAX_EXPORT_BYTES:,} bytes. Copy {progress.path}.")
    write_atomically(path, data)
    return {table: len(rows) for table, rows in records.items()}


def merge(progress: Progress, path: Path) -> dict[str, int]:
    """Add what is new in an export, or nothing if any of it is bad. Gives how many rows each table gained."""
    return progress.merge({table: [record.row() for record in rows] for table, rows in _read(path).items()})


def counted(counts: dict[str, int]) -> str:
    """As in: 2 attempts, 1 hint, 0 quiz answers."""
    return ", ".join(f"{n} {table.replace('_', ' ').removesuffix('s' * (n == 1))}" for table, n in counts.items())


def _all_records(db: sqlite3.Connection) -> Records:
    return {
        table: [record_of(table, row) for row in db.execute(f"SELECT * FROM {table} ORDER BY at, rowid")]
        for table in COLUMNS
    }


def _is_part_of(records: Records, path: Path) -> bool:
    try:
        theirs = _read(path)
    except UsageError:
        return False
    return all({each.id for each in theirs[table]} <= {each.id for each in records[table]} for table in records)


def _read(path: Path) -> Records:
    try:
        data = pydantic_core.from_json(read_text(path, MAX_EXPORT_BYTES))
    except ValueError as error:
        raise UsageError(f"{path} is not a whole export: its JSON is broken or cut short ({error}).") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT or not isinstance(data.get("version"), int | float):
        raise UsageError(f"{path} was not written by `mcplings export`.")
    if data["version"] > VERSION:
        raise UsageError(f"{path} was written by a newer mcplings. Upgrade to merge it.")
    try:
        return dict(Export.model_validate(data))
    except ValidationError as error:
        first = error.errors()[0]
        place = printable(".".join(map(str, first["loc"])))
        raise UsageError(f"{path} is damaged at {place}: {first['msg']}. Nothing was merged.") from None
