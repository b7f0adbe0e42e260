"""It reads every resource before and after, and tells of those that differ."""

import os
import sqlite3

from fastmcp import FastMCP

mcp = FastMCP("orders")
db = sqlite3.connect(os.environ["ORDERS_DB"])


def everything():
    rows = db.execute("SELECT id, status FROM orders ORDER BY id").fetchall()
    paid = " ".join(str(number) for number, status in rows if status == "paid")
    return {"orders://to-ship": paid} | {f"orders://order/{number}": status for number, status in rows}


@mcp.resource("orders://{path*}")
async def read(path: str) -> str:
    return everything()[f"orders://{path}"]


@mcp.tool
async def set_status(order_ids: list[int], status: str):
    before = everything()
    if any(f"orders://order/{number}" not in before for number in order_ids):
        raise ValueError("Unknown order")
    with db:
        db.executemany("UPDATE orders SET status = ? WHERE id = ?", [(status, number) for number in order_ids])
    for uri, text in everything().items():
        if before[uri] != text:
            await mcp.notify_resource_updated(uri)
    return "Done."


mcp.run()
