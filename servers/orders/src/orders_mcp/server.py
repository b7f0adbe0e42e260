"""The server: its tools, and what lasts as long as it runs."""

from collections.abc import AsyncIterator
from pathlib import Path

from fastmcp import FastMCP
from fastmcp.server.lifespan import lifespan

from orders_mcp import __version__, app, database, limits, lookup, orders, refunds, sql

INSTRUCTIONS = "A shop's orders. Money is in whole cents, and times are UTC. Read an order before you refund it."
READS = {"readOnlyHint": True, "openWorldHint": False}
PAYS = {"readOnlyHint": False, "destructiveHint": True, "idempotentHint": True, "openWorldHint": False}


def create_server(path: Path) -> FastMCP:
    @lifespan
    async def shop(server: FastMCP) -> AsyncIterator[dict[str, Path]]:
        database.check(path)  # A wrong path stops the start, and not the first user's call.
        yield {"database": path}

    mcp = FastMCP("orders", INSTRUCTIONS, version=__version__, lifespan=shop, mask_error_details=True)
    mcp.add_middleware(limits.rate_limit())
    mcp.tool(orders.find_orders, annotations=READS, app=app.DRAWN)
    mcp.tool(orders.get_order, annotations=READS)
    mcp.tool(sql.run_sql, description=sql.DESCRIPTION, annotations=READS, app=app.MODEL_ONLY)
    mcp.tool(refunds.refund_order, annotations=PAYS, app=app.MODEL_ONLY)
    mcp.resource(app.URI)(app.orders_page)
    mcp.resource(lookup.TEMPLATE, mime_type="application/json")(lookup.order)
    mcp.completion(lookup.complete)
    return mcp
