"""One connection that could write, which only the authorizer guards, and an async tool."""

import itertools
import os
import sqlite3
import time

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

mcp = FastMCP("orders", mask_error_details=True)
db = sqlite3.connect(os.environ["ORDERS_DB"])
db.set_authorizer(lambda action, *rest: int(action not in (20, 21, 31, 33)))


@mcp.tool
async def run_sql(sql: str) -> dict:
    start = time.time()
    db.set_progress_handler(lambda: time.time() - start > float(os.environ["UPSTREAM_TIMEOUT"]), 50_000)
    cursor = db.cursor()
    try:
        rows = list(itertools.islice(cursor.execute(sql), 100))
        names = [each[0] for each in cursor.description]
        return {"columns": names, "rows": rows, "truncated": cursor.fetchone() is not None}
    except Exception as error:
        raise ToolError(str(error)) from error
    finally:
        cursor.close()


mcp.run()
