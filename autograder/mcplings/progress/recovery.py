"""Going on after a progress file is damaged: it is kept, and what can be read of it begins a new one."""

import logging
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from mcplings.base.files import keep_copy, write_atomically
from mcplings.progress.records import record_of
from mcplings.progress.tables import BUSY_SECONDS, COLUMNS, SCHEMA, Row, insert

MAX_UNREADABLE_RUN = 1000
"""The search for rows ends after this many in a row that cannot be read."""


def recover(path: Path, keep_as: Path) -> None:
    # The lock is SQLite's, which every system has and a killed process gives up.
    with closing(sqlite3.connect(path.with_suffix(".lock"), timeout=BUSY_SECONDS)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        with closing(sqlite3.connect(path, timeout=BUSY_SECONDS)) as db:
            if _is_sound(db):
                return  # Another kernel got here first.
            rows = {table: _readable_rows(db, table) for table in COLUMNS}
        with tempfile.TemporaryDirectory() as folder:
            draft = Path(folder, path.name)
            with closing(sqlite3.connect(draft)) as db:
                db.executescript(SCHEMA)
                rescued = insert(db, rows)
            kept = keep_copy(path, keep_as)
            write_atomically(path, draft.read_bytes())
    logging.getLogger("mcplings").warning(
        f"The progress file was damaged, and is kept as {kept}. A new one holds what could be read of it "
        f"(attempts: {rescued['attempts']}). Your answers and notebooks are untouched."
    )


def _is_sound(db: sqlite3.Connection) -> bool:
    try:
        for table in COLUMNS:
            for row in db.execute(f"SELECT {', '.join(COLUMNS[table])} FROM {table}"):
                record_of(table, row)
        return bool(db.execute("PRAGMA integrity_check").fetchone() == ("ok",))
    except (sqlite3.DatabaseError, ValueError, TypeError):
        return False


def _readable_rows(db: sqlite3.Connection, table: str) -> list[Row]:
    """One at a time, so that a bad page costs only its own rows."""
    with suppress(sqlite3.DatabaseError):
        db.execute("PRAGMA writable_schema = ON")  # Without it, SQLite reads nothing of a file that is cut short.
    rows, number, last_read = [], 0, 0
    while (number := number + 1) <= last_read + MAX_UNREADABLE_RUN:
        with suppress(sqlite3.DatabaseError, ValueError, TypeError):
            for row in db.execute(f"SELECT * FROM {table} WHERE rowid = ?", [number]):
                rows.append(record_of(table, row).row())
                last_read = number
    return rows
