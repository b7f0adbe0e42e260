"""It writes first, which takes the lock, and lets the UNIQUE key and a conditional UPDATE decide."""

import os
import sqlite3
from contextlib import closing

from fastmcp import FastMCP
from pydantic import PositiveInt

mcp = FastMCP("orders")


@mcp.tool
def refund_order(order_id: int, amount_cents: PositiveInt, idempotency_key: str) -> dict:
    values = {"o": order_id, "a": amount_cents, "k": idempotency_key}
    with closing(sqlite3.connect(os.environ["ORDERS_DB"])) as db:
        if db.execute("INSERT INTO refunds VALUES (NULL, :o, :a, :k) ON CONFLICT DO NOTHING", values).rowcount:
            change = "UPDATE orders SET refunded_cents = refunded_cents + :a"
            if not db.execute(f"{change} WHERE id = :o AND refunded_cents + :a <= total_cents", values).rowcount:
                raise ValueError("no such order, or too much")
        query = "SELECT id FROM refunds WHERE order_id = :o AND amount_cents = :a AND idempotency_key = :k"
        if not (rows := db.execute(query, values).fetchall()):
            raise ValueError("the key is taken")
        db.commit()
    return {"refund_id": rows[0][0], "ok": True}


mcp.run()
