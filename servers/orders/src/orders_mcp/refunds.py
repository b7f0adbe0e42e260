"""The one tool that writes."""

import sqlite3
from typing import Annotated

from fastmcp.dependencies import Depends
from fastmcp.exceptions import ToolError
from pydantic import BaseModel, Field

from orders_mcp.database import writer
from orders_mcp.orders import OrderId, read_order


class Refund(BaseModel):
    refund_id: int
    order_id: int
    amount_cents: int


def refund_order(
    order_id: OrderId,
    amount_cents: Annotated[int, Field(ge=1, strict=True, description="In cents: 450 is 4.50.")],
    idempotency_key: Annotated[
        str, Field(min_length=1, max_length=200, description="Make up a new one for each refund. Reuse it to retry.")
    ],
    db: sqlite3.Connection = Depends(writer),
) -> Refund:
    """Give back part or all of what was paid for an order. This cannot be undone."""
    with db:  # Commits at its end, or rolls back on an exception.
        db.execute("BEGIN IMMEDIATE")  # Other writers wait from here, so what we read stays true.
        earlier = db.execute("SELECT * FROM refunds WHERE idempotency_key = ?", [idempotency_key]).fetchone()
        if earlier:
            if (earlier["order_id"], earlier["amount_cents"]) != (order_id, amount_cents):
                raise ToolError("That idempotency_key belongs to a different refund. Make up a new one.")
            return Refund(refund_id=earlier["id"], order_id=order_id, amount_cents=amount_cents)

        order = read_order(db, order_id)
        left = order.total_cents - order.refunded_cents
        if amount_cents > left:
            raise ToolError(f"Only {left} cents of order {order_id} are left to refund. Nothing was refunded.")
        [(refund_id,)] = db.execute(
            "INSERT INTO refunds (order_id, amount_cents, idempotency_key) VALUES (?, ?, ?) RETURNING id",
            [order_id, amount_cents, idempotency_key],
        )
        db.execute("UPDATE orders SET refunded_cents = refunded_cents + ? WHERE id = ?", [amount_cents, order_id])
        return Refund(refund_id=refund_id, order_id=order_id, amount_cents=amount_cents)
