"""SQL that a model wrote. SQLite itself keeps it to reading, since no test of the text can."""

import math
import sqlite3
import time
from typing import Annotated

from fastmcp.dependencies import Depends
from fastmcp.exceptions import ToolError
from pydantic import BaseModel, Field

from orders_mcp.database import SCHEMA, reader

MAX_ROWS = 100
MAX_CHARACTERS = 20_000
MAX_SECONDS = 2.0
READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
DESCRIPTION = f"Run one SQLite SELECT, for counts, totals and what find_orders cannot answer.\n\n{SCHEMA}"

Value = int | float | str | None


class Table(BaseModel):
    columns: list[str]
    rows: list[list[Value]]
    truncated: bool = Field(description="True if rows were left out. Ask for fewer, or let SQL add them up.")


def run_sql(
    sql: Annotated[str, Field(max_length=10_000, description="One SELECT statement.")],
    db: sqlite3.Connection = Depends(reader),
) -> Table:
    deadline = time.monotonic() + MAX_SECONDS
    # A read-only connection would still run ATTACH and VACUUM INTO, which reach other files.
    db.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in READING else sqlite3.SQLITE_DENY)
    db.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
    db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 5 * MAX_CHARACTERS)
    try:
        found = db.execute(sql)
        if found.description is None:
            raise ToolError("That holds no query. Send one SELECT statement.")
        table, size = Table(columns=[column[0] for column in found.description], rows=[], truncated=False), 0
        for row in found:
            values = [for_json(value) for value in row]
            size += len(str(values))
            if len(table.rows) == MAX_ROWS or size > MAX_CHARACTERS:
                table.truncated = True
                break
            table.rows.append(values)
        return table
    except sqlite3.Error as error:
        if time.monotonic() > deadline:
            raise ToolError(f"The query was stopped after {MAX_SECONDS:g} seconds. Make it simpler.") from None
        # The model wrote this query, and needs SQLite's own words to correct it.
        raise ToolError(f"SQLite says: {error}. Send one SELECT statement, which only reads.") from None


def for_json(value: Value | bytes) -> Value:
    if isinstance(value, bytes):
        return value.hex()
    return str(value) if isinstance(value, float) and math.isinf(value) else value
