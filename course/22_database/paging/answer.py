import json
import os
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated

from fastmcp import FastMCP
from fastmcp.dependencies import Depends
from fastmcp.exceptions import ToolError
from pydantic import Field

# orders(id, customer_id, status, placed_at, total_cents, refunded_cents)
URI = Path(os.environ["ORDERS_DB"]).absolute().as_uri()

mcp = FastMCP("orders", mask_error_details=True)


@contextmanager
def database():
    with closing(sqlite3.connect(f"{URI}?mode=ro", uri=True, check_same_thread=False)) as db:
        db.row_factory = sqlite3.Row
        yield db


@mcp.tool
### BEGIN SOLUTION
#> def list_orders(limit: int = 20, cursor: str = "", db=Depends(database)) -> dict:
#>     """List orders, newest first. For the next page, pass next_cursor as cursor."""
#>     raise NotImplementedError  # Replace this line with your code.
def list_orders(limit: Annotated[int, Field(ge=1, le=50)] = 20, cursor: str = "", db=Depends(database)) -> dict:
    """List orders, newest first. For the next page, pass next_cursor as cursor."""
    where, place = "", []
    if cursor:
        try:
            placed_at, number = json.loads(cursor)
        except (ValueError, TypeError):
            raise ToolError("That is not a cursor. Pass a page's next_cursor unchanged.") from None
        where, place = "WHERE (placed_at, id) < (?, ?)", [placed_at, number]
    query = f"SELECT id, placed_at FROM orders {where} ORDER BY placed_at DESC, id DESC LIMIT ?"
    rows = db.execute(query, [*place, limit + 1]).fetchall()
    orders = [dict(row) for row in rows[:limit]]
    if len(rows) <= limit:
        return {"orders": orders, "next_cursor": None}
    return {"orders": orders, "next_cursor": json.dumps([orders[-1]["placed_at"], orders[-1]["id"]])}
### END SOLUTION


if __name__ == "__main__":
    mcp.run()
