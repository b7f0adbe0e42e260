"""It deletes what has expired, compares owners in Python, and has ids of digits."""

import os
import secrets
import sqlite3
import time
from collections import Counter
from contextlib import closing

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.auth.providers.jwt import JWTVerifier
from fastmcp.server.dependencies import get_access_token

issuer = os.environ["OAUTH_ISSUER"]
auth = JWTVerifier(jwks_uri=f"{issuer}/jwks", issuer=issuer, audience=os.environ["PUBLIC_URL"] + "/mcp")
mcp = FastMCP("baskets", auth=auth)


def sql(text, *values):
    with closing(sqlite3.connect(os.environ["BASKETS_DB"])) as db, db:
        return db.execute(text, values).fetchall()


def require(basket_id):
    sql("DELETE FROM baskets WHERE expires <= ?", time.time())
    if sql("SELECT owner FROM baskets WHERE id = ?", basket_id) != [(get_access_token().claims["sub"],)]:
        raise ToolError(f"Unknown basket {basket_id[:6]}…")


@mcp.tool
def create_basket() -> dict[str, str]:
    name = "".join(secrets.choice("0123456789") for _ in range(20))
    end = time.time() + float(os.environ["BASKET_SECONDS"])
    sql("INSERT INTO baskets VALUES (?, ?, ?)", name, get_access_token().claims["sub"], end)
    return {"basket_id": name}


@mcp.tool
def add_item(basket_id: str, sku: str, quantity: int) -> None:
    require(basket_id)
    sql("INSERT INTO items VALUES (?, ?, ?)", basket_id, sku, quantity)


@mcp.tool
def view_basket(basket_id: str) -> dict:
    require(basket_id)
    items = Counter()
    for sku, quantity in sql("SELECT sku, quantity FROM items WHERE basket_id = ?", basket_id):
        items[sku] += quantity
    return {"basket_id": basket_id, "items": items}


sql("CREATE TABLE IF NOT EXISTS baskets (id TEXT PRIMARY KEY, owner TEXT, expires REAL)")
sql("CREATE TABLE IF NOT EXISTS items (basket_id TEXT, sku TEXT, quantity INTEGER)")
mcp.run(transport="http", host="127.0.0.1", port=int(os.environ["PORT"]), stateless_http=True)
