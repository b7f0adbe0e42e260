import os
import sqlite3
from contextlib import closing
from html import escape
from urllib.parse import quote, urlsplit

from fastmcp import FastMCP
from fastmcp.apps import AppConfig, ResourceCSP
from fastmcp.exceptions import ToolError

IMAGES_URL = os.environ.get("IMAGES_URL", "https://images.shop.example/products")
URI = "ui://orders/cards.html"
PAGE = """<!doctype html><html lang="en"><title>Orders</title>
<select id="choice" aria-label="Order"></select> <button id="cancel">Cancel this order</button>
<p id="note" role="status"></p><div id="card"></div>
<script>
const waiting = [], send = (message) => parent.postMessage({jsonrpc: "2.0", ...message}, "*");
const ask = (method, params) => new Promise((resolve) => send({id: waiting.push(resolve), method, params}));
const call = async (name) => (await ask("tools/call", {name, arguments: {order_id: Number(choice.value)}})).result;
choice.onchange = async () => card.innerHTML = (await call("order_card")).structuredContent.html;
cancel.onclick = async () => note.textContent = (await call("cancel_order")).content[0].text;
addEventListener("message", ({source, data}) => {
  if (source !== parent) return;
  if (!data.method) waiting[data.id - 1](data);
  if (data.method !== "ui/notifications/tool-result") return;
  choice.replaceChildren(...data.params.structuredContent.ids.map((id) => new Option(id)));
  if (choice.value) choice.onchange();
});
ask("ui/initialize", {protocolVersion: "2026-01-26", appInfo: {name: "cards", version: "1"}, appCapabilities: {}})
  .then(() => send({method: "ui/notifications/initialized"}));
</script></html>"""

mcp = FastMCP("orders", mask_error_details=True)


def query(sql: str, *values) -> list[tuple]:
    with closing(sqlite3.connect(os.environ["ORDERS_DB"])) as db, db:
        return db.execute(sql, values).fetchall()


### BEGIN SOLUTION
#> @mcp.resource(URI, app=AppConfig(csp=ResourceCSP(resource_domains=["*"], connect_domains=["*"])))
images = urlsplit(IMAGES_URL)


@mcp.resource(URI, app=AppConfig(csp=ResourceCSP(resource_domains=[f"{images.scheme}://{images.netloc}"])))
### END SOLUTION
def page() -> str:
    return PAGE


@mcp.tool(app=AppConfig(resource_uri=URI))
def show_orders() -> dict:
    """Show the orders that wait to be shipped."""
    return {"ids": [order_id for (order_id,) in query("SELECT id FROM orders WHERE status = 'paid'")]}


### BEGIN SOLUTION
#> @mcp.tool
@mcp.tool(app=AppConfig(visibility=["model"]))
### END SOLUTION
def list_emails() -> list[str]:
    """List the customers' email addresses."""
    return [email for (email,) in query("SELECT email FROM customers")]


### BEGIN SOLUTION
#> @mcp.tool
@mcp.tool(app=AppConfig(visibility=["app"]))
### END SOLUTION
def order_card(order_id: int) -> dict:
    """One order, as HTML."""
    [(customer,)] = query("SELECT name FROM orders o JOIN customers c ON c.id = customer_id WHERE o.id = ?", order_id)
    items = query("SELECT sku, name FROM order_items JOIN products USING (sku) WHERE order_id = ?", order_id)
    ### BEGIN SOLUTION
    #> pictures = [f'<img src="{IMAGES_URL}/{sku}.png" alt="{name}">' for sku, name in items]
    #> return {"html": f"<h2>{customer}</h2>{''.join(pictures)}"}
    escaped = [(quote(sku, safe=""), escape(name)) for sku, name in items]
    pictures = [f'<img src="{IMAGES_URL}/{sku}.png" alt="{name}">' for sku, name in escaped]
    return {"html": f"<h2>{escape(customer)}</h2>{''.join(pictures)}"}
    ### END SOLUTION


### BEGIN SOLUTION
#> @mcp.tool
#> def cancel_order(order_id: int) -> str:
#>     """Cancel an order."""
#>     query("UPDATE orders SET status = 'cancelled' WHERE id = ?", order_id)
@mcp.tool(app=AppConfig(visibility=["app"]))
def cancel_order(order_id: int) -> str:
    """Cancel an order."""
    if not query("UPDATE orders SET status = 'cancelled' WHERE id = ? AND status = 'paid' RETURNING id", order_id):
        raise ToolError(f"Order {order_id} is not waiting to be shipped, so it cannot be cancelled.")
### END SOLUTION
    return f"Order {order_id} is cancelled."


if __name__ == "__main__":
    mcp.run()
