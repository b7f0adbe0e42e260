"""Whole statements on a thread, and updates from a background task, which may follow the reply."""

import asyncio
import os
import sqlite3
from contextlib import closing

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

mcp, sending = FastMCP("orders"), []


def change(ids, status):
    marks = ",".join("?" * len(ids))
    with closing(sqlite3.connect(os.environ["ORDERS_DB"])) as db, db:
        old = dict(db.execute(f"SELECT id, status FROM orders WHERE id IN ({marks})", ids))
        if old.keys() != set(ids):
            raise ToolError("Some are unknown.")
        db.execute(f"UPDATE orders SET status = ? WHERE id IN ({marks})", [status, *ids])
    return {number: was for number, was in old.items() if was != status}


@mcp.resource("orders://to-ship")
def to_ship() -> str:
    with closing(sqlite3.connect(os.environ["ORDERS_DB"])) as db:
        return " ".join(str(row[0]) for row in db.execute("SELECT id FROM orders WHERE status = 'paid'"))


@mcp.tool
async def set_status(order_ids: list[int], status: str) -> str:
    moved = await asyncio.to_thread(change, order_ids, status)
    uris = [f"orders://order/{number}" for number in moved]
    if moved and "paid" in [status, *moved.values()]:
        uris.insert(0, "orders://to-ship")
    sending.extend(asyncio.create_task(mcp.notify_resource_updated(uri)) for uri in uris)
    return "Done."


mcp.run()
