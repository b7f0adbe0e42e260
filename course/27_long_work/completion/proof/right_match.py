"""Pattern matching, and a regular expression."""

import os
import re
import sqlite3
from contextlib import closing

import mcp_types as T
from fastmcp import FastMCP

mcp = FastMCP("orders")
mcp.prompt(lambda customer, order_id: f"Help {customer} with {order_id}.", name="order_help")
mcp.resource("orders://order/{order_id}", name="order")(lambda order_id: "paid")


@mcp.completion()
def complete(ref, argument, context):
    with closing(sqlite3.connect(os.environ["ORDERS_DB"])) as db:
        names = dict(db.execute("SELECT id, name FROM customers"))
        owners = dict(db.execute("SELECT id, customer_id FROM orders"))
    match ref, argument.name:
        case T.PromptReference(name="order_help"), "customer":
            options = sorted(set(names.values()))
        case T.PromptReference(name="order_help") | T.ResourceTemplateReference(
            uri="orders://order/{order_id}"
        ), "order_id":
            who = context and context.arguments and context.arguments.get("customer")
            options = [str(n) for n in sorted(owners, reverse=True) if names[owners[n]] == who or not who]
        case _:
            return []
    return tuple(each for each in options if re.match(re.escape(argument.value.casefold()), each.casefold()))


mcp.run()
