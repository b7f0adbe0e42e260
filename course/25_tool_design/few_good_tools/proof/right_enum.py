"""An Enum, names and descriptions in the decorator, and a description inside the optional type."""

import json
import os
import sqlite3
from contextlib import closing
from enum import StrEnum
from typing import Annotated

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import Field

Status = StrEnum("Status", "paid shipped delivered cancelled")
mcp = FastMCP("shop", instructions="Money is counted in cents")
JOINED = "orders o JOIN customers c ON c.id = customer_id"


def run(sql, *values):
    with closing(sqlite3.connect(os.environ["ORDERS_DB"])) as db:
        return db.execute(sql, values).fetchall()


@mcp.tool(name="show_one_order", description="Show what is in an order (list_orders gives numbers).")
def one(order_id: Annotated[int, "The number."]) -> str:
    for status, total, name in run(f"SELECT status, total_cents, name FROM {JOINED} WHERE o.id = ?", order_id):
        lines = run("SELECT name, quantity FROM order_items JOIN products USING (sku) WHERE order_id = ?", order_id)
        items = [{"name": name, "quantity": quantity} for name, quantity in lines]
        return json.dumps({"status": status, "total_cents": total, "customer": name, "items": items})
    raise ToolError("Not found: list_orders may help.")


@mcp.tool(name="list_orders", description="List a few orders, to open with show_one_order afterwards.")
def many(
    email: Annotated[str, Field(description="An address.")] | None = None,
    status: Annotated[Status | None, Field(description="A stage.")] = None,
) -> dict:
    if email and (email,) not in run("SELECT email FROM customers"):
        raise ToolError(f"'{email}' is nobody's.")
    rest = f"FROM {JOINED} WHERE email = coalesce(?, email) AND status = coalesce(?, status)"
    found = run(f"SELECT o.id, status {rest} ORDER BY 1 DESC LIMIT 10", email, status)
    [(total,)] = run(f"SELECT count(*) {rest}", email, status)
    return {"orders": [{"id": id, "status": status} for id, status in found], "total": total}


mcp.run()
