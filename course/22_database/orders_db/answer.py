import os
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

from fastmcp import FastMCP
from fastmcp.dependencies import Depends
from fastmcp.exceptions import ToolError
from fastmcp.server.lifespan import lifespan

# customers(id, name, email, country)
# orders(id, customer_id, status, placed_at, total_cents, refunded_cents)
URI = Path(os.environ["ORDERS_DB"]).absolute().as_uri()


### BEGIN SOLUTION
#> mcp = FastMCP("orders", mask_error_details=True)
#>
#>
#> @mcp.tool
#> def customer_orders(name: str) -> dict:
#>     """List a customer's orders, given their exact name."""
#>     raise NotImplementedError  # Replace this line with your code.
@contextmanager
def database():
    with closing(sqlite3.connect(f"{URI}?mode=ro", uri=True, check_same_thread=False)) as db:
        db.row_factory = sqlite3.Row
        yield db


@lifespan
async def check_database(server):
    with database() as db:
        db.execute("SELECT 1 FROM orders")
    yield {}


mcp = FastMCP("orders", lifespan=check_database, mask_error_details=True)


@mcp.tool
def customer_orders(name: str, db=Depends(database)) -> dict:
    """List a customer's orders, given their exact name."""
    customer = db.execute("SELECT id FROM customers WHERE name = ?", [name]).fetchone()
    if customer is None:
        raise ToolError(f"No customer is called {name!r}. Ask the user for the exact name.")
    query = "SELECT id, status, total_cents FROM orders WHERE customer_id = ? ORDER BY id"
    return {"orders": [dict(row) for row in db.execute(query, [customer["id"]])]}
### END SOLUTION


if __name__ == "__main__":
    mcp.run()
