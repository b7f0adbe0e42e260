import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

URI = Path(os.environ["ORDERS_DB"]).absolute().as_uri()
TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "2"))

mcp = FastMCP("orders", mask_error_details=True)


@mcp.tool
def run_sql(sql: str) -> dict:
    """Run one SQLite SELECT on the tables customers, products, orders, order_items and refunds."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    reading = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
    deadline = time.monotonic() + TIMEOUT
    with closing(sqlite3.connect(f"{URI}?mode=ro", uri=True)) as db:
        db.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in reading else sqlite3.SQLITE_DENY)
        db.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
        try:
            found = db.execute(sql)
            rows = found.fetchmany(101)
        except sqlite3.Error as error:
            raise ToolError(f"SQLite says: {error}. Send one quick SELECT, which only reads.") from None
    columns = [column[0] for column in found.description or []]
    return {"columns": columns, "rows": rows[:100], "truncated": len(rows) > 100}
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
