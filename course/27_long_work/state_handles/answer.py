import os
import secrets
import sqlite3
import time
from contextlib import closing

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.auth.providers.jwt import JWTVerifier
from fastmcp.server.dependencies import get_access_token
from pydantic import PositiveInt

ISSUER, PUBLIC_URL = os.environ["OAUTH_ISSUER"], os.environ["PUBLIC_URL"]
BASKET_SECONDS = float(os.environ.get("BASKET_SECONDS", "86400"))

auth = JWTVerifier(jwks_uri=f"{ISSUER}/jwks", issuer=ISSUER, audience=f"{PUBLIC_URL}/mcp")
mcp = FastMCP("baskets", auth=auth, mask_error_details=True)


def query(sql: str, *values) -> list[tuple]:
    with closing(sqlite3.connect(os.environ["BASKETS_DB"])) as db, db:
        return db.execute(sql, values).fetchall()


query("CREATE TABLE IF NOT EXISTS baskets (id TEXT PRIMARY KEY, owner TEXT, expires REAL)")
query("CREATE TABLE IF NOT EXISTS items (basket_id TEXT, sku TEXT, quantity INTEGER)")

### BEGIN SOLUTION
#> items = {}

def caller() -> str:
    return get_access_token().claims["sub"]


def check(basket_id: str) -> None:
    if not query("SELECT 1 FROM baskets WHERE id = ? AND owner = ? AND expires > ?", basket_id, caller(), time.time()):
        raise ToolError("That basket is unknown or has expired. Call create_basket for a new one.")
### END SOLUTION


@mcp.tool(description=f"Start an empty basket. It lasts {BASKET_SECONDS / 3600:g} hours.")
def create_basket() -> dict:
    ### BEGIN SOLUTION
    #> return {"basket_id": "1"}
    basket_id = secrets.token_urlsafe()
    query("INSERT INTO baskets VALUES (?, ?, ?)", basket_id, caller(), time.time() + BASKET_SECONDS)
    return {"basket_id": basket_id}
    ### END SOLUTION


@mcp.tool
def add_item(basket_id: str, sku: str, quantity: PositiveInt) -> str:
    """Put more of a product in a basket."""
    ### BEGIN SOLUTION
    #> items[sku] = items.get(sku, 0) + quantity
    check(basket_id)
    query("INSERT INTO items VALUES (?, ?, ?)", basket_id, sku, quantity)
    ### END SOLUTION
    return "Added."


@mcp.tool
def view_basket(basket_id: str) -> dict:
    """Show what is in a basket."""
    ### BEGIN SOLUTION
    #> return {"items": items}
    check(basket_id)
    return {"items": dict(query("SELECT sku, sum(quantity) FROM items WHERE basket_id = ? GROUP BY sku", basket_id))}
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run(transport="http", host="127.0.0.1", port=int(os.environ["PORT"]), stateless_http=True)
