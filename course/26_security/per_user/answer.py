### BEGIN SOLUTION
#> import functools
### END SOLUTION
import json
import os
import sqlite3
from contextlib import closing

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.auth.providers.jwt import JWTVerifier
from fastmcp.server.dependencies import get_access_token

ISSUER, PUBLIC_URL = os.environ["OAUTH_ISSUER"], os.environ["PUBLIC_URL"]
CARRIER_URL, CARRIER_KEY = os.environ["CARRIER_URL"], os.environ["CARRIER_KEY"]

auth = JWTVerifier(jwks_uri=f"{ISSUER}/jwks", issuer=ISSUER, audience=f"{PUBLIC_URL}/mcp")
mcp = FastMCP("my-orders", auth=auth, mask_error_details=True)


def query(sql: str, *values) -> list[dict]:
    with closing(sqlite3.connect(os.environ["ORDERS_DB"])) as db, db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(sql, values)]


### BEGIN SOLUTION
#> @functools.cache
#> def read_order(order_id: int) -> dict:
#>     rows = query("SELECT id, status, total_cents FROM orders WHERE id = ?", order_id)
def caller() -> str:
    return get_access_token().claims["sub"]


def read_order(order_id: int) -> dict:
    rows = query("SELECT id, status, total_cents FROM orders WHERE id = ? AND customer_id = ?", order_id, caller())
### END SOLUTION
    if not rows:
        raise ToolError(f"You have no order {order_id}.")
    return rows[0]


@mcp.tool
### BEGIN SOLUTION
#> def open_orders(customer_id: int) -> list[int]:
#>     """List your orders that have not arrived yet."""
#>     sql = "SELECT id FROM orders WHERE customer_id = ? AND status = 'paid' OR status = 'shipped'"
#>     rows = query(sql, customer_id)
def open_orders() -> list[int]:
    """List your orders that have not arrived yet."""
    rows = query("SELECT id FROM orders WHERE customer_id = ? AND status IN ('paid', 'shipped')", caller())
### END SOLUTION
    return sorted(row["id"] for row in rows)


@mcp.tool
def get_order(order_id: int) -> dict:
    """Get one of your orders."""
    return read_order(order_id)


@mcp.resource("orders://{order_id}", mime_type="application/json")
def order(order_id: int) -> str:
    """One of your orders."""
    return json.dumps(read_order(order_id))


@mcp.tool
def cancel_order(order_id: int) -> str:
    """Cancel one of your orders, if it has not been shipped."""
    ### BEGIN SOLUTION
    read_order(order_id)
    ### END SOLUTION
    if not query("UPDATE orders SET status = 'cancelled' WHERE id = ? AND status = 'paid' RETURNING id", order_id):
        raise ToolError(f"Order {order_id} is {read_order(order_id)['status']}, so it cannot be cancelled.")
    return f"Order {order_id} is cancelled."


@mcp.tool
def track_order(order_id: int) -> str:
    """Ask the carrier where one of your orders is."""
    ### BEGIN SOLUTION
    #> headers = {"Authorization": f"Bearer {get_access_token().token}"}
    read_order(order_id)
    headers = {"Authorization": f"Bearer {CARRIER_KEY}"}
    ### END SOLUTION
    return httpx.get(f"{CARRIER_URL}/parcels/{order_id}", headers=headers, timeout=60).raise_for_status().text


if __name__ == "__main__":
    mcp.run(transport="http", host="127.0.0.1", port=int(os.environ["PORT"]), stateless_http=True)
