"""A template that escapes by itself, with single quotes and white space, and an origin with a slash."""

import os
import sqlite3
from contextlib import closing
from urllib.parse import quote

import httpx
import jinja2
from fastmcp import FastMCP
from fastmcp.apps import AppConfig, ResourceCSP
from fastmcp.exceptions import ToolError

IMAGES, URI = os.environ["IMAGES_URL"], "ui://orders/cards.html"
CARD = """<h2>
  {{ customer }}
</h2>
{% for sku, name in items %}<img alt='{{ name }}' src='{{ images }}/{{ quote(sku, safe="") }}.png' />{% endfor %}"""
FOR_THE_PAGE = AppConfig(resource_uri=URI, visibility=["app"])
mcp = FastMCP("orders")


def run(sql, *values):
    with closing(sqlite3.connect(os.environ["ORDERS_DB"])) as db, db:
        cursor = db.execute(sql, values)
        return cursor.fetchall() or max(cursor.rowcount, 0) * [()]


@mcp.resource(URI, app=AppConfig(csp=ResourceCSP(resource_domains=[str(httpx.URL(IMAGES).join("/"))])))
def page():
    return "<!doctype html><!-- ui/initialize -->"


@mcp.tool(app=AppConfig(resource_uri=URI))
def show_orders():
    return {"ids": []}


@mcp.tool(app=AppConfig(visibility=["model"]))
def list_emails():
    return run("SELECT email FROM customers")


@mcp.tool(app=FOR_THE_PAGE)
def order_card(order_id: int) -> dict:
    customer = run("SELECT name FROM customers c, orders o WHERE c.id = customer_id AND o.id = ?", order_id)[0][0]
    items = run(
        "SELECT sku, name FROM products JOIN order_items USING (sku) WHERE order_id = ? ORDER BY name", order_id
    )
    return {
        "html": jinja2.Template(CARD, autoescape=True).render(
            customer=customer, items=items, images=IMAGES, quote=quote
        )
    }


@mcp.tool(app=FOR_THE_PAGE)
def cancel_order(order_id: int) -> str:
    if run("UPDATE orders SET status = 'cancelled' WHERE status = 'paid' AND id = ?", order_id):
        return "Cancelled"
    raise ToolError("No")


mcp.run()
