"""A resource object, and a Markdown table."""

import os
import sqlite3
from contextlib import closing

from fastmcp import FastMCP
from fastmcp.apps import AppConfig
from fastmcp.resources import TextResource
from fastmcp.tools import ToolResult

PAGE = "<!doctype html><script>/* ui/initialize, and then ui/notifications/tool-result */</script>"
mcp = FastMCP("orders")
mcp.add_resource(TextResource(uri="ui://shop/orders", name="orders", text=PAGE, mime_type="text/html;profile=mcp-app"))


@mcp.tool(app=AppConfig(resource_uri="ui://shop/orders", visibility=["model", "app"]))
def show_orders(status: str) -> ToolResult:
    sql = "SELECT o.id, name, total_cents FROM orders o, customers c WHERE c.id = customer_id AND status = ?"
    with closing(sqlite3.connect(os.environ["ORDERS_DB"])) as db:
        rows = db.execute(f"{sql} ORDER BY 1 DESC", [status]).fetchall()
    text = f"Showing {min(10, len(rows))} of {len(rows)}\n\n| id | who | total |\n|--|--|--|\n"
    for number, name, cents in rows[:10]:
        text += f"| {number} | {name} | {cents // 100}.{cents % 100:02} |\n"
    return ToolResult(
        text, {"orders": [dict(zip(("id", "customer", "total_cents"), row, strict=True)) for row in rows]}
    )


mcp.run()
