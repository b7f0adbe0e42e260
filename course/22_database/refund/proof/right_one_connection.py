"""One connection behind a lock, in WAL mode, with its own COMMIT and ROLLBACK."""

import os
import sqlite3
import threading

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

mcp = FastMCP("orders", mask_error_details=True)
db = sqlite3.connect(os.environ["ORDERS_DB"], isolation_level=None, check_same_thread=False)
db.execute("PRAGMA journal_mode = WAL").fetchall()
lock = threading.Lock()


def refund(order, cents, key):
    rows = db.execute("SELECT * FROM refunds").fetchall()
    for number, *rest in rows:
        if rest == [order, cents, key]:
            return number
    [(total,)] = db.execute("SELECT total_cents FROM orders WHERE id = ?", (order,))
    refunded = cents + sum(row[2] for row in rows if row[1] == order)
    if cents < 1 or refunded > total:
        raise ValueError
    db.execute("UPDATE orders SET refunded_cents = ? WHERE id = ?", (refunded, order))
    return db.execute("INSERT INTO refunds VALUES (NULL, ?, ?, ?)", (order, cents, key)).lastrowid


@mcp.tool
def refund_order(order_id: int, amount_cents: int, idempotency_key: str) -> dict:
    with lock:
        db.execute("BEGIN EXCLUSIVE")
        try:
            number = refund(order_id, amount_cents, idempotency_key)
        except Exception:
            db.execute("ROLLBACK")
            raise ToolError("Nothing was refunded.") from None
        db.execute("COMMIT")
    return {"refund_id": number}


mcp.run()
