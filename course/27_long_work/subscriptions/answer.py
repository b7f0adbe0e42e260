import os
import sqlite3
from contextlib import closing
from typing import Literal

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

mcp = FastMCP("orders", mask_error_details=True)


def connect():
    return closing(sqlite3.connect(os.environ["ORDERS_DB"]))


@mcp.resource("orders://order/{order_id}")
def order(order_id: int) -> str:
    """An order's status."""
    with connect() as db:
        return db.execute("SELECT status FROM orders WHERE id = ?", [order_id]).fetchone()[0]


@mcp.resource("orders://to-ship")
def to_ship() -> str:
    """The orders that are paid, and wait to be shipped."""
    with connect() as db:
        return " ".join(str(row[0]) for row in db.execute("SELECT id FROM orders WHERE status = 'paid' ORDER BY id"))


@mcp.tool
async def set_status(order_ids: list[int], status: Literal["paid", "shipped", "delivered", "cancelled"]) -> str:
    """Give all these orders a status."""
    ### BEGIN SOLUTION
    changed = set()
    ### END SOLUTION
    with connect() as db, db:  # An exception undoes all of it.
        for order_id in order_ids:
            row = db.execute("SELECT status FROM orders WHERE id = ?", [order_id]).fetchone()
            if row is None:
                raise ToolError(f"There is no order {order_id}, so nothing was changed.")
            db.execute("UPDATE orders SET status = ? WHERE id = ?", [status, order_id])
            ### BEGIN SOLUTION
            #> # The old status is row[0].
            if row[0] != status:
                changed.add(f"orders://order/{order_id}")
                if "paid" in (row[0], status):
                    changed.add("orders://to-ship")
    for uri in changed:
        await mcp.notify_resource_updated(uri)
            ### END SOLUTION
    return "Done."


if __name__ == "__main__":
    mcp.run()
