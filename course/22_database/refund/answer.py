import os
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

from fastmcp import FastMCP
from fastmcp.dependencies import Depends
from fastmcp.exceptions import ToolError

# orders(id, customer_id, status, placed_at, total_cents, refunded_cents)
# refunds(id, order_id, amount_cents, idempotency_key)
URI = Path(os.environ["ORDERS_DB"]).absolute().as_uri()

mcp = FastMCP("orders", mask_error_details=True)


@contextmanager
def database():
    with closing(sqlite3.connect(f"{URI}?mode=rw", uri=True, check_same_thread=False, isolation_level=None)) as db:
        db.row_factory = sqlite3.Row
        yield db


@mcp.tool
def refund_order(order_id: int, amount_cents: int, idempotency_key: str, db=Depends(database)) -> dict:
    """Give back money for an order. Make up a new idempotency_key for each refund, and reuse it to retry."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    with db:
        db.execute("BEGIN IMMEDIATE")
        earlier = db.execute("SELECT * FROM refunds WHERE idempotency_key = ?", [idempotency_key]).fetchone()
        if earlier:
            if (earlier["order_id"], earlier["amount_cents"]) != (order_id, amount_cents):
                raise ToolError("That idempotency_key belongs to a different refund. Make up a new one.")
            return {"refund_id": earlier["id"]}

        order = db.execute("SELECT * FROM orders WHERE id = ?", [order_id]).fetchone()
        if order is None:
            raise ToolError(f"There is no order {order_id}.")
        left = order["total_cents"] - order["refunded_cents"]
        if not 1 <= amount_cents <= left:
            raise ToolError(f"amount_cents must be at least 1, and {left} cents are left to refund.")

        added = db.execute("INSERT INTO refunds VALUES (NULL, ?, ?, ?)", [order_id, amount_cents, idempotency_key])
        db.execute("UPDATE orders SET refunded_cents = refunded_cents + ? WHERE id = ?", [amount_cents, order_id])
        return {"refund_id": added.lastrowid}
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
