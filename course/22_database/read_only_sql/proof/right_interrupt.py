"""No authorizer: a read-only file, no room for attached ones, and a timer that interrupts."""

import os
import sqlite3
import threading
from pathlib import Path

from fastmcp import FastMCP

mcp = FastMCP("orders")


@mcp.tool
def run_sql(sql: str) -> dict:
    db = sqlite3.connect(Path(os.environ["ORDERS_DB"]).as_uri() + "?mode=ro", uri=True)
    db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    timer = threading.Timer(float(os.environ["UPSTREAM_TIMEOUT"]), db.interrupt)
    timer.start()
    try:
        cursor = db.execute(sql)
        rows = [list(row) for row in cursor.fetchmany(500)]
        names = [name for name, *_ in cursor.description or ()]
        return {"columns": names, "rows": rows[:100], "truncated": bool(rows[100:]), "count": len(rows)}
    finally:
        timer.cancel()
        timer.join()
        db.close()


mcp.run()
