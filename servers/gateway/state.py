"""The SQLite file that holds idempotency keys, pins and the audit log."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from gateway.policy import Policy

VERSION = 2
# Version 1 has no number, and may lack `redactions`. A new file takes the same steps, so every start tests them.
MIGRATION = """
CREATE TABLE IF NOT EXISTS keys (
    key TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, pid INTEGER, deadline REAL NOT NULL, result TEXT
);
CREATE TABLE IF NOT EXISTS audit (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, call_id TEXT NOT NULL, event TEXT NOT NULL,
    record TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS redactions (follows TEXT PRIMARY KEY);
ALTER TABLE keys RENAME TO keys_1;
CREATE TABLE keys (
    caller TEXT NOT NULL, key TEXT NOT NULL, fingerprint TEXT NOT NULL, pid INTEGER, deadline REAL NOT NULL,
    result TEXT, PRIMARY KEY (caller, key)
);
INSERT INTO keys SELECT '', key, fingerprint, pid, deadline, result FROM keys_1;
DROP TABLE keys_1;
CREATE TABLE pins (
    backend TEXT NOT NULL, tool TEXT NOT NULL, pinned TEXT NOT NULL, offered TEXT, PRIMARY KEY (backend, tool)
);
PRAGMA user_version = 2
"""


def default_file(policy_file: Path, policy: Policy) -> Path:
    """One file for each policy and set of folders, so that two projects never share keys."""
    identity = repr([str(policy_file.resolve()), sorted(str(folder.root) for folder in policy.folders.values())])
    name = f"{policy_file.stem}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}.sqlite3"
    return user_state_path("mcplings-gateway", appauthor=False) / name


def connect(file: Path | None, fsync: bool = False) -> sqlite3.Connection:
    """With no file, the state is in memory."""
    if file and not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(mode=0o600)
    db = sqlite3.connect(file or ":memory:", isolation_level=None)  # Each statement is committed before it returns.
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA journal_mode = WAL")
    # NORMAL survives the death of the process. FULL also survives a power cut, but waits for the disk.
    db.execute(f"PRAGMA synchronous = {'FULL' if fsync else 'NORMAL'}")
    db.execute("PRAGMA fullfsync = ON")  # On macOS, a plain fsync stops at the disk's cache.
    try:
        migrate(db)
    except sqlite3.Error:
        db.close()
        raise
    return db


def migrate(db: sqlite3.Connection) -> None:
    """All or nothing, and only once when several gateways start together."""
    if db.execute("PRAGMA user_version").fetchone()[0] == VERSION:
        return
    with db:
        db.execute("BEGIN IMMEDIATE")
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise sqlite3.DatabaseError("a later release of the gateway wrote this file, so upgrade this one")
        if version < VERSION:
            for statement in MIGRATION.split(";"):
                db.execute(statement)


@contextmanager
def durable(db: sqlite3.Connection) -> Iterator[None]:
    """A commit in this block waits for the disk. It flushes the whole log, and so every earlier commit too."""
    (usual,) = db.execute("PRAGMA synchronous").fetchone()
    db.execute("PRAGMA synchronous = FULL")
    try:
        yield
    finally:
        db.execute(f"PRAGMA synchronous = {usual}")


def append_audit(db: sqlite3.Connection, call_id: str, event: str, record: dict[str, Any]) -> None:
    row = [datetime.now(UTC).isoformat(timespec="milliseconds"), call_id, event, json.dumps(record)]
    db.execute("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?)", row)


def read_audit(db: sqlite3.Connection) -> Iterator[dict[str, Any]]:
    for time, call_id, event, record in db.execute("SELECT time, call_id, event, record FROM audit ORDER BY id"):
        yield {"time": time, "call_id": call_id, "event": event, **json.loads(record)}
