import os
import sqlite3
from contextlib import closing

import mcp_types as T
from fastmcp import FastMCP

TEMPLATE = "orders://order/{order_id}"

mcp = FastMCP("orders", mask_error_details=True)


def query(sql: str, *values) -> list[tuple]:
    """The tables are customers(id, name, ...) and orders(id, customer_id, status, ...)."""
    with closing(sqlite3.connect(os.environ["ORDERS_DB"])) as db:
        return db.execute(sql, values).fetchall()


@mcp.prompt
def order_help(customer: str, order_id: str) -> str:
    """Draft a reply to a customer about an order."""
    return f"Read order {order_id}, and draft a friendly update for {customer}."


@mcp.prompt
def supplier_query(customer: str, order_id: str) -> str:
    """Ask a supplier about one of our own purchases, which are not in this database."""
    return f"Draft a letter in which {customer} asks a supplier about its order {order_id}."


@mcp.resource("orders://purchase/{order_id}")
def purchase(order_id: str) -> str:
    """One of our own purchases."""
    return f"Ask the supplier about {order_id}."


@mcp.resource(TEMPLATE)
def order(order_id: int) -> str:
    """An order's status."""
    return query("SELECT status FROM orders WHERE id = ?", order_id)[0][0]


@mcp.completion
def complete(ref, argument: T.CompletionArgument, context: T.CompletionContext | None) -> list[str] | None:
    ### BEGIN SOLUTION
    #> return None
    is_prompt = isinstance(ref, T.PromptReference) and ref.name == "order_help"
    is_template = isinstance(ref, T.ResourceTemplateReference) and ref.uri == TEMPLATE
    if is_prompt and argument.name == "customer":
        names = {name for (name,) in query("SELECT name FROM customers")}
        return sorted(name for name in names if name.casefold().startswith(argument.value.casefold()))
    if (is_prompt or is_template) and argument.name == "order_id":
        chosen = context.arguments.get("customer") if context and context.arguments else None
        rows = query("SELECT orders.id, name FROM orders JOIN customers ON customers.id = customer_id ORDER BY 1 DESC")
        ids = [str(order_id) for order_id, name in rows if not chosen or name == chosen]
        return [order_id for order_id in ids if order_id.startswith(argument.value)]
    return None
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
