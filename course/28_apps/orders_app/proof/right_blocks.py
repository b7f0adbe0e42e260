"""Metadata by hand, a page that is sent as bytes, and a text block for each line, with the count last."""

import os
import sqlite3
from decimal import Decimal

import mcp_types as T
from fastmcp import FastMCP
from fastmcp.tools import ToolResult

PAGE = b"<!doctype html><script>/* ui/initialize, and then ui/notifications/tool-result */</script>"
mcp = FastMCP("orders")
mcp.resource("ui://page", name="page", mime_type="text/html;profile=mcp-app")(lambda: PAGE)
db = sqlite3.connect(os.environ["ORDERS_DB"])


@mcp.tool(meta={"ui": {"resourceUri": "ui://page", "visibility": ["model"]}})
async def show_orders(status: str):
    names = dict(db.execute("SELECT id, name FROM customers"))
    rows = sorted(db.execute("SELECT id, customer_id, total_cents FROM orders WHERE status = ?", [status]))[::-1]
    lines = [f"{names[who]} owes €{Decimal(cents).scaleb(-2):,} (#{number})" for number, who, cents in rows[:10]]
    blocks = [T.TextContent(text=line) for line in [*lines, f"Total: {len(rows)}."]]
    return ToolResult(blocks, {"orders": [{"id": n, "customer": names[w], "total_cents": c} for n, w, c in rows]})


mcp.run()
