"""An order as a resource that a person can attach to a chat, with suggestions while they type its id."""

import sqlite3
from contextlib import closing

from fastmcp.dependencies import Depends
from fastmcp.server.dependencies import get_context
from mcp_types import Completion, CompletionArgument, CompletionContext, PromptReference, ResourceTemplateReference

from orders_mcp.database import connect, reader
from orders_mcp.orders import OrderId, get_order

TEMPLATE = "orders://order/{order_id}"


def order(order_id: OrderId, db: sqlite3.Connection = Depends(reader)) -> str:
    """One order, with its items."""
    return get_order(order_id, db).model_dump_json()


def complete(
    ref: PromptReference | ResourceTemplateReference, argument: CompletionArgument, context: CompletionContext | None
) -> Completion | None:
    if not (isinstance(ref, ResourceTemplateReference) and ref.uri == TEMPLATE and argument.name == "order_id"):
        return None
    query = "SELECT id, count(*) OVER () AS total FROM orders WHERE instr(id, ?) = 1 ORDER BY id DESC LIMIT 100"
    with closing(connect(get_context().lifespan_context["database"], "ro")) as db:
        rows = db.execute(query, [argument.value]).fetchall()
    total = rows[0]["total"] if rows else 0
    return Completion(values=[str(row["id"]) for row in rows], total=total, has_more=total > len(rows))
