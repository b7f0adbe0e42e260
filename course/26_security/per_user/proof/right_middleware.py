"""One middleware guards every way to an order, and the old parameter is ignored."""

import json
import os
import sqlite3
from contextlib import closing

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ResourceError, ToolError
from fastmcp.server.auth.providers.jwt import JWTVerifier
from fastmcp.server.dependencies import get_access_token
from fastmcp.server.middleware import Middleware


def sql(text, *values):
    with closing(sqlite3.connect(os.environ["ORDERS_DB"])) as db, db:
        db.row_factory = sqlite3.Row
        return list(map(dict, db.execute(text, values)))


def own():
    rows = sql("SELECT * FROM orders ORDER BY id")
    return {row["id"]: row for row in rows if str(row["customer_id"]) == get_access_token().claims["sub"]}


class Owner(Middleware):
    async def on_call_tool(self, context, call_next):
        if context.message.name != "open_orders" and context.message.arguments["order_id"] not in own():
            raise ToolError("No such order.")
        return await call_next(context)

    async def on_read_resource(self, context, call_next):
        if int(str(context.message.uri).split("//")[1]) not in own():
            raise ResourceError("No such order.")
        return await call_next(context)


issuer = os.environ["OAUTH_ISSUER"]
auth = JWTVerifier(jwks_uri=f"{issuer}/jwks", issuer=issuer, audience=os.environ["PUBLIC_URL"] + "/mcp")
mcp = FastMCP("mine", auth=auth, middleware=[Owner()])


@mcp.tool
def open_orders(customer_id: int = 0) -> list[int]:
    return [number for number, row in own().items() if row["status"] in ("paid", "shipped")]


@mcp.tool
def get_order(order_id: int) -> dict:
    return sql("SELECT id, status, total_cents FROM orders WHERE id = ?", order_id)[0]


@mcp.resource("orders://{order_id}")
def order(order_id: int) -> str:
    return json.dumps(get_order(order_id))


@mcp.tool
def cancel_order(order_id: int) -> str:
    if not sql("UPDATE orders SET status = 'cancelled' WHERE status = 'paid' AND id = ? RETURNING 1", order_id):
        raise ToolError("Too late.")
    return "Cancelled."


@mcp.tool
async def track_order(order_id: int) -> str:
    async with httpx.AsyncClient(headers={"Authorization": f"Bearer {os.environ['CARRIER_KEY']}"}, timeout=60) as http:
        return (await http.get(f"{os.environ['CARRIER_URL']}/parcels/{order_id}")).raise_for_status().text


mcp.run(transport="http", host="127.0.0.1", port=int(os.environ["PORT"]), stateless_http=True)
