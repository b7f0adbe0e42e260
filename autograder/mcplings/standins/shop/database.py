"""A shop's SQLite file. The SQL is a copy of servers/orders', which the sandbox hides from checks."""

import sqlite3
from contextlib import closing
from pathlib import Path


def shop_sql(sample: bool) -> str:
    names = ["schema.sql", "sample.sql"] if sample else ["schema.sql"]
    return "".join(Path(__file__).with_name(name).read_text("utf-8") for name in names)


def create_shop(path: Path, sample: bool = True) -> Path:
    """Make the shop's tables in a new file, with the sample rows or with none."""
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"PRAGMA synchronous = OFF; BEGIN; {shop_sql(sample)} COMMIT;")
    return path
