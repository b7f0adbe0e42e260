"""ElementTree builds the card, and the metadata is written by hand, with empty lists."""

import os
import sqlite3
from urllib.parse import quote, urljoin
from xml.etree import ElementTree as ET

from fastmcp import FastMCP

IMAGES = os.environ["IMAGES_URL"]
mcp, db = FastMCP("orders"), sqlite3.connect(os.environ["ORDERS_DB"], isolation_level=None)
csp = {"resourceDomains": [urljoin(IMAGES, "/").rstrip("/")], "connectDomains": [], "frameDomains": []}
mcp.resource("ui://cards", name="page", meta={"ui": {"csp": csp}})(lambda: "<!doctype html><!-- ui/initialize -->")
mcp.tool(
    lambda: {"ids": []}, name="show_orders", meta={"ui": {"resourceUri": "ui://cards", "visibility": ["app", "model"]}}
)
mcp.tool(lambda: [], name="list_emails", meta={"ui": {"visibility": ["model"]}})


@mcp.tool(meta={"ui": {"visibility": ["app"]}})
async def order_card(order_id: int):
    card = ET.Element("div", {"class": "card"})
    sql = "SELECT name FROM customers WHERE id = (SELECT customer_id FROM orders WHERE id = ?)"
    ET.SubElement(card, "h2").text = db.execute(sql, [order_id]).fetchone()[0]
    for sku, name in db.execute(
        "SELECT sku, name FROM order_items JOIN products USING (sku) WHERE order_id = ?", [order_id]
    ):
        ET.SubElement(card, "img", alt=name, src=f"{IMAGES}/{quote(sku + '.png', safe='')}")
    return {"html": ET.tostring(card, encoding="us-ascii").decode()}


@mcp.tool(meta={"ui": {"visibility": ["app"]}})
async def cancel_order(order_id: int):
    with db:
        db.execute("BEGIN IMMEDIATE")
        if db.execute("SELECT status FROM orders WHERE id = ?", [order_id]).fetchone() != ("paid",):
            raise ValueError("Not paid")
        db.execute("UPDATE orders SET status = 'cancelled' WHERE id = ?", [order_id])


mcp.run()
