"""One JSON document for each basket, under a key that holds its user. It stores when a basket was made."""

import json
import os
import sqlite3
import time
import uuid

from fastmcp import FastMCP
from fastmcp.server.auth.providers.jwt import JWTVerifier
from fastmcp.server.dependencies import get_access_token

env = os.environ
issuer = env["OAUTH_ISSUER"]
mcp = FastMCP("b", auth=JWTVerifier(jwks_uri=f"{issuer}/jwks", issuer=issuer, audience=env["PUBLIC_URL"] + "/mcp"))
db = sqlite3.connect(env["BASKETS_DB"], isolation_level=None)
db.execute("CREATE TABLE IF NOT EXISTS documents (key PRIMARY KEY, body)")


def key(basket_id):
    return json.dumps([get_access_token().claims["sub"], basket_id])


def save(basket_id, basket):
    db.execute("REPLACE INTO documents VALUES (?, ?)", [key(basket_id), json.dumps(basket)])
    return {"basket_id": basket_id}


def load(basket_id):
    row = db.execute("SELECT body FROM documents WHERE key = ?", [key(basket_id)]).fetchone()
    if row is None:
        raise LookupError(f"No basket {basket_id}")
    basket = json.loads(row[0])
    if time.time() - basket["made"] >= float(env["BASKET_SECONDS"]):
        raise LookupError("Expired")
    return basket


@mcp.tool
async def create_basket():
    return save(f"shopping-basket-{uuid.uuid4()}", {"made": time.time(), "items": {}})


@mcp.tool
async def add_item(basket_id: str, sku: str, quantity: int):
    with db:
        db.execute("BEGIN IMMEDIATE")
        basket = load(basket_id)
        basket["items"][sku] = basket["items"].get(sku, 0) + quantity
        return save(basket_id, basket)


@mcp.tool
async def view_basket(basket_id: str):
    return {"items": load(basket_id)["items"]}


mcp.run(transport="http", host="127.0.0.1", port=int(env["PORT"]))
