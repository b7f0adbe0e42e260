"""Each connection has a view of the caller's rows alone."""

import json
import os
import sqlite3
from contextlib import closing, contextmanager

import requests
from fastmcp import FastMCP
from fastmcp.server.auth.providers.jwt import JWTVerifier
from fastmcp.server.dependencies import get_access_token

env = os.environ
issuer = env["OAUTH_ISSUER"]
mcp = FastMCP("mine", auth=JWTVerifier(jwks_uri=f"{issuer}/jwks", issuer=issuer, audience=env["PUBLIC_URL"] + "/mcp"))


@contextmanager
def mine():
    with closing(sqlite3.connect(env["ORDERS_DB"])) as db, db:
        db.create_function("me", 0, lambda: int(get_access_token().claims["sub"]))
        db.execute("CREATE TEMP VIEW mine AS SELECT id, status, total_cents FROM orders WHERE customer_id = me()")
        yield db


@mcp.tool
def open_orders():
    with mine() as db:
        return {"result": [n for (n,) in db.execute("SELECT id FROM mine WHERE status IN ('paid', 'shipped')")]}


@mcp.tool
def get_order(order_id: int) -> dict:
    with mine() as db:
        for row in db.execute("SELECT * FROM mine WHERE id = ?", [order_id]):
            return dict(zip(["id", "status", "total_cents"], row, strict=True))
    raise LookupError("Not found")


@mcp.resource("orders://{order_id}")
def order(order_id: int) -> str:
    return json.dumps(get_order(order_id))


@mcp.tool
def cancel_order(order_id: int) -> str:
    with mine() as db:
        sql = "UPDATE orders SET status = 'cancelled' WHERE id = ? AND status = 'paid' AND customer_id = me()"
        if db.execute(sql, [order_id]).rowcount:
            return "Done"
    raise LookupError("No paid order with that id")


@mcp.tool
def track_order(order_id: int) -> str:
    url = f"{env['CARRIER_URL']}/parcels/{get_order(order_id)['id']}"
    response = requests.get(url, headers={"authorization": "Bearer " + env["CARRIER_KEY"]}, timeout=60)
    response.raise_for_status()
    return response.text


mcp.run(transport="http", host="127.0.0.1", port=int(env["PORT"]))
