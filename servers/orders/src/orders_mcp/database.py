"""The SQLite file: checked once when the server starts, and opened afresh for each call."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Literal

from fastmcp import Context
from fastmcp.dependencies import CurrentContext

SCHEMA = files(__package__).joinpath("schema.sql").read_text("utf-8")
LARGEST_INTEGER = 2**63 - 1


def connect(path: Path, mode: Literal["ro", "rw", "rwc"]) -> sqlite3.Connection:
    """Only rwc makes a missing file. Nothing is in a transaction until we say BEGIN."""
    # FastMCP opens a dependency on one thread, and runs a plain `def` tool on another.
    db = sqlite3.connect(f"{path.absolute().as_uri()}?mode={mode}", uri=True, check_same_thread=False)
    db.isolation_level = None
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA foreign_keys = ON")
    return db


def check(path: Path) -> None:
    """Raises sqlite3.Error unless this is the shop's database."""
    with closing(connect(path, "ro")) as db:
        db.execute("SELECT 1 FROM customers, products, orders, order_items, refunds LIMIT 0")


def create_sample(path: Path) -> Path:
    with closing(connect(path, "rwc")) as db:
        db.executescript(f"BEGIN; {SCHEMA} {files(__package__).joinpath('sample.sql').read_text('utf-8')} COMMIT;")
    return path


# Calls run side by side, and a transaction belongs to a connection. So no two calls share one.


@contextmanager
def reader(ctx: Context = CurrentContext()) -> Iterator[sqlite3.Connection]:
    with closing(connect(ctx.lifespan_context["database"], "ro")) as db:
        yield db


@contextmanager
def writer(ctx: Context = CurrentContext()) -> Iterator[sqlite3.Connection]:
    with closing(connect(ctx.lifespan_context["database"], "rw")) as db:
        yield db
