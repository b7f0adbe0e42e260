"""One connection from the lifespan, an async tool, a left join and Pydantic models."""

import os
import sqlite3
from contextlib import asynccontextmanager

from fastmcp import Context, FastMCP
from pydantic import BaseModel


class Order(BaseModel):
    id: int
    status: str
    total_cents: int
    currency: str = "USD"


class Orders(BaseModel):
    orders: list[Order]


@asynccontextmanager
async def opened(server):
    os.stat(os.environ["ORDERS_DB"])
    db = sqlite3.connect(os.environ["ORDERS_DB"])
    yield {"db": db}
    db.close()


mcp = FastMCP("orders", lifespan=opened)


@mcp.tool
async def customer_orders(name: str, ctx: Context) -> Orders:
    query = "SELECT o.id, status, total_cents FROM customers c LEFT JOIN orders o ON customer_id = c.id WHERE name = :n"
    rows = ctx.lifespan_context["db"].execute(query, {"n": name}).fetchall()
    if not rows:
        raise ValueError("unknown customer")
    return Orders(orders=[Order(id=a, status=b, total_cents=c) for a, b, c in sorted(rows) if a is not None])


mcp.run()
