import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import Field

# customers(id, name, email, country)    products(sku, name, price_cents)
# orders(id, customer_id, status, placed_at, total_cents, refunded_cents)
# order_items(order_id, sku, quantity, price_cents)
URI = Path(os.environ["ORDERS_DB"]).absolute().as_uri()


def rows(sql: str, *values) -> list[dict]:
    with closing(sqlite3.connect(f"{URI}?mode=ro", uri=True)) as db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(sql, values)]


### BEGIN SOLUTION
#> mcp = FastMCP("db", mask_error_details=True)
#>
#>
#> @mcp.tool
#> def get(id: int) -> list[dict]:
#>     """Gets a record."""
#>     return rows("SELECT * FROM orders WHERE id = ?", id)
#>
#>
#> @mcp.tool
#> def get_all() -> list[dict]:
#>     """Gets the records."""
#>     return rows("SELECT * FROM orders")
#>
#>
#> @mcp.tool
#> def lines(id: int) -> list[dict]:
#>     """Gets the lines."""
#>     return rows("SELECT * FROM order_items WHERE order_id = ?", id)
#>
#>
#> @mcp.tool
#> def cust(id: int) -> list[dict]:
#>     """Gets the account."""
#>     return rows("SELECT * FROM customers WHERE id = ?", id)
#>
#>
#> @mcp.tool
#> def item(key: str) -> list[dict]:
#>     """Gets an item."""
#>     return rows("SELECT * FROM products WHERE sku = ?", key)
mcp = FastMCP("orders", instructions="A tea shop's orders. All money is in whole cents.", mask_error_details=True)


@mcp.tool
def get_order(order_id: Annotated[int, Field(description="Its number, such as 1001.")]) -> dict:
    """Get one order's status, total, customer and items. If you have no number, use find_orders."""
    found = rows(
        "SELECT status, total_cents, name AS customer FROM orders JOIN customers ON customers.id = customer_id"
        " WHERE orders.id = ?",
        order_id,
    )
    if not found:
        raise ToolError(f"There is no order {order_id}. Look for it with find_orders.")
    items = rows("SELECT name, quantity FROM order_items JOIN products USING (sku) WHERE order_id = ?", order_id)
    return found[0] | {"items": items}


@mcp.tool
def find_orders(
    email: Annotated[str, Field(description="Only this customer's orders.")] = "",
    status: Annotated[
        Literal["any", "paid", "shipped", "delivered", "cancelled"], Field(description="An order is paid until sent.")
    ] = "any",
) -> dict:
    """List the ten latest orders that match, and count all that do. For an order's details, use get_order."""
    if email and not rows("SELECT id FROM customers WHERE email = ?", email):
        raise ToolError(f"No customer has the address {email}. Ask the user to check it.")
    found = rows(
        "SELECT orders.id, status FROM orders JOIN customers ON customers.id = customer_id"
        " WHERE ? IN ('', email) AND ? IN ('any', status) ORDER BY orders.id DESC",
        email,
        status,
    )
    return {"orders": found[:10], "total": len(found)}
### END SOLUTION


if __name__ == "__main__":
    mcp.run()
