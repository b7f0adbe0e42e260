"""Finding orders, a page at a time, and reading one."""

import base64
import json
import sqlite3
from typing import Annotated, Literal

from fastmcp.dependencies import Depends
from fastmcp.exceptions import ToolError
from pydantic import BaseModel, Field, TypeAdapter

from orders_mcp.database import LARGEST_INTEGER, reader

OrderId = Annotated[int, Field(ge=1, le=LARGEST_INTEGER, description="The order's number, such as 1001.")]
POSITION = TypeAdapter(tuple[str, OrderId])
ORDERS = """
    SELECT orders.id, name AS customer, status, placed_at, total_cents, refunded_cents
    FROM orders JOIN customers ON customers.id = customer_id
"""


class Order(BaseModel):
    id: int
    customer: str
    status: str
    placed_at: str
    total_cents: int
    refunded_cents: int


class Page(BaseModel):
    orders: list[Order]
    next_cursor: str | None


class Item(BaseModel):
    sku: str
    name: str
    quantity: int
    price_cents: int


class OrderDetails(Order):
    items: list[Item]


def find_orders(
    customer: Annotated[str, Field(description="Part of the customer's name, or their whole email address.")] = "",
    status: Annotated[
        Literal["any", "paid", "shipped", "delivered", "cancelled"], Field(description="Only orders in this state.")
    ] = "any",
    limit: Annotated[int, Field(ge=1, le=50, description="The most orders to give.")] = 20,
    cursor: Annotated[str, Field(description="The last page's next_cursor. Keep the other arguments the same.")] = "",
    db: sqlite3.Connection = Depends(reader),
) -> Page:
    """List orders, newest first. If next_cursor is not null, there are more. For totals, use run_sql."""
    # SQLite's own lower() and LIKE know the case of A to Z only.
    db.create_function("casefold", 1, str.casefold, deterministic=True)
    conditions = ["(instr(casefold(name), :customer) OR casefold(email) = :customer)", ":status IN ('any', status)"]
    values = {"customer": customer.casefold(), "status": status, "rows": limit + 1}  # One more shows a next page.
    if cursor:
        conditions.append("(placed_at, orders.id) < (:placed_at, :id)")
        values["placed_at"], values["id"] = position_in(cursor)
    query = f"{ORDERS} WHERE {' AND '.join(conditions)} ORDER BY placed_at DESC, orders.id DESC LIMIT :rows"
    found = [Order(**row) for row in db.execute(query, values)]
    return Page(orders=found[:limit], next_cursor=cursor_after(found[limit - 1]) if len(found) > limit else None)


def get_order(order_id: OrderId, db: sqlite3.Connection = Depends(reader)) -> OrderDetails:
    """Get one order, with its items and how much of it has been refunded."""
    order = read_order(db, order_id)
    query = """
        SELECT sku, name, quantity, order_items.price_cents FROM order_items JOIN products USING (sku)
        WHERE order_id = ? ORDER BY sku
    """
    return OrderDetails(**order.model_dump(), items=[Item(**row) for row in db.execute(query, [order_id])])


def read_order(db: sqlite3.Connection, order_id: int) -> Order:
    row = db.execute(f"{ORDERS} WHERE orders.id = ?", [order_id]).fetchone()
    if row is None:
        raise ToolError(f"There is no order {order_id}. Look for it with find_orders.")
    return Order(**row)


def cursor_after(order: Order) -> str:
    """A place in the sort order, and not a count of rows, which a new order would shift."""
    return base64.urlsafe_b64encode(json.dumps([order.placed_at, order.id]).encode()).decode()


def position_in(cursor: str) -> tuple[str, int]:
    try:
        return POSITION.validate_json(base64.urlsafe_b64decode(cursor))
    except ValueError:
        raise ToolError("That is not a cursor. Pass a page's next_cursor unchanged, or none to start again.") from None
