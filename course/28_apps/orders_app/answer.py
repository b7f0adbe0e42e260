import os
import sqlite3
from contextlib import closing

from fastmcp import FastMCP
from fastmcp.apps import AppConfig
from fastmcp.tools import ToolResult

PAGE = """<!doctype html><html lang="en"><title>Orders</title><ul id="list"></ul>
<script>
const send = (message) => parent.postMessage({jsonrpc: "2.0", ...message}, "*");
addEventListener("message", ({source, data}) => {
  if (source !== parent) return;
  if (data.id === 1 && data.result) send({method: "ui/notifications/initialized"});
  if (data.method !== "ui/notifications/tool-result") return;
  list.replaceChildren(...data.params.structuredContent.orders.map((order) => {
    const textContent = `${order.id}: ${order.customer}, ${(order.total_cents / 100).toFixed(2)}`;
    return Object.assign(document.createElement("li"), {textContent});
  }));
});
const appInfo = {name: "orders", version: "1"};
send({id: 1, method: "ui/initialize", params: {protocolVersion: "2026-01-26", appInfo, appCapabilities: {}}});
</script></html>"""

mcp = FastMCP("orders", mask_error_details=True)


def find(status: str) -> list[dict]:
    sql = """SELECT orders.id, name AS customer, total_cents FROM orders JOIN customers ON customers.id = customer_id
             WHERE status = ? ORDER BY orders.id DESC"""
    with closing(sqlite3.connect(os.environ["ORDERS_DB"])) as db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(sql, [status])]


### BEGIN SOLUTION
#> @mcp.tool
#> def show_orders(status: str):
#>     """Show the orders that are paid, shipped, delivered or cancelled."""
#>     return "See the page."
@mcp.resource("ui://orders/list.html")
def page() -> str:
    return PAGE


@mcp.tool(app=AppConfig(resource_uri="ui://orders/list.html"))
def show_orders(status: str) -> ToolResult:
    """Show the orders that are paid, shipped, delivered or cancelled."""
    orders = find(status)
    lines = [f"{len(orders)} orders are {status}."]
    lines += [f"{order['id']}: {order['customer']}, {order['total_cents'] / 100:.2f}" for order in orders[:10]]
    return ToolResult(content="\n".join(lines), structured_content={"orders": orders})
### END SOLUTION


if __name__ == "__main__":
    mcp.run()
