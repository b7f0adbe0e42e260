"""The cursor is the place of the first order that was not shown, in hex. It sorts in Python."""

import os
import sqlite3
from contextlib import closing

from fastmcp import FastMCP

mcp = FastMCP("orders")


@mcp.tool
def list_orders(cursor: str | None = None, limit: int = 20) -> dict:
    if limit not in range(1, 51):
        raise ValueError("limit is from 1 to 50")
    with closing(sqlite3.connect(os.environ["ORDERS_DB"])) as db:
        rows = sorted(db.execute("SELECT placed_at, id FROM orders"), reverse=True)
    if cursor is not None:
        time, number = bytes.fromhex(cursor).decode().split("|")
        rows = [row for row in rows if row <= (time, int(number))]
    following = "{}|{}".format(*rows[limit]).encode().hex() if rows[limit:] else None
    return {"orders": [{"id": id, "placed_at": time} for time, id in rows[:limit]], "next_cursor": following}


mcp.run()
