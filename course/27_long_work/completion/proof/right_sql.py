"""The database filters, and it counts for itself."""

import os
import sqlite3

import mcp_types as T
from fastmcp import FastMCP

NAMES = "SELECT DISTINCT name FROM customers WHERE instr(low(name), low(:typed)) = 1 ORDER BY name"
IDS = """SELECT CAST(id AS TEXT) FROM orders WHERE instr(id, :typed) = 1
AND (:who = '' OR customer_id IN (SELECT id FROM customers WHERE name = :who)) ORDER BY id DESC"""
QUERIES = {
    ("ref/prompt", "order_help", "customer"): NAMES,
    ("ref/prompt", "order_help", "order_id"): IDS,
    ("ref/resource", "orders://order/{order_id}", "order_id"): IDS,
}
mcp = FastMCP("orders")
mcp.prompt(lambda customer, order_id: f"Help {customer} with {order_id}.", name="order_help")
mcp.resource("orders://order/{order_id}", name="order")(lambda order_id: "paid")
db = sqlite3.connect(os.environ["ORDERS_DB"])
db.create_function("low", 1, str.casefold)


@mcp.completion
async def complete(ref, argument, context):
    sql = QUERIES.get((ref.type, getattr(ref, "name", None) or ref.uri, argument.name))
    who = (getattr(context, "arguments", None) or {}).get("customer", "")
    values = [row[0] for row in db.execute(sql, {"typed": argument.value, "who": who})] if sql else []
    return T.Completion(values=values[:100], total=len(values), has_more=len(values) > 100)


mcp.run()
