"""Other names, parameters described in the docstrings, an address in any letter case, and the joins in Python."""

import os
import sqlite3
from typing import Literal

from fastmcp import FastMCP

mcp = FastMCP("shop", "Prices are in Cents.")
db = sqlite3.connect(os.environ["ORDERS_DB"])
db.row_factory = sqlite3.Row


def table(name):
    return [dict(row) for row in db.execute(f"SELECT * FROM {name}")]


@mcp.tool
async def search_orders(
    status: Literal["paid", "shipped", "delivered", "cancelled"] | None = None, email: str | None = None
) -> dict:
    """Searches the orders; then call `order_details` for any one of them.

    Args:
        status: How far it has come.
        email: Whose.
    """
    people = [each["id"] for each in table("customers") if not email or email.lower() == each["email"].lower()]
    if not people:
        raise ValueError(f"unknown: {email}")
    found = [each for each in table("orders") if each["customer_id"] in people and status in (None, each["status"])]
    return {"total": len(found), "orders": found[::-1][:10]}


@mcp.tool
async def order_details(order_id: int) -> dict:
    """Tells all about an order that search_orders has found.

    Args:
        order_id: Its number.
    """
    names = {each["sku"]: each["name"] for each in table("products")}
    people = {each["id"]: each["name"] for each in table("customers")}
    for order in table("orders"):
        if order["id"] == order_id:
            items = [
                each | {"name": names[each["sku"]]} for each in table("order_items") if each["order_id"] == order_id
            ]
            return order | {"customer": people[order["customer_id"]], "items": items[::-1]}
    raise ValueError("Try search_orders.")


mcp.run()
