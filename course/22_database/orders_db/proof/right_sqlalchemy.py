"""SQLAlchemy's pool, no lifespan, names compared in Python, and JSON as text."""

import json
import os
import sys

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from sqlalchemy import URL, create_engine, text

if not os.path.isfile(os.environ["ORDERS_DB"]):
    sys.exit("no database")
engine = create_engine(URL.create("sqlite", database=os.environ["ORDERS_DB"]))
mcp = FastMCP("orders")


@mcp.tool
def customer_orders(name: str) -> str:
    with engine.connect() as db:
        ids = dict(db.execute(text("SELECT name, id FROM customers")).all())
        if name not in ids:
            raise ToolError("Who?")
        rows = db.execute(text(f"SELECT * FROM orders WHERE customer_id = {ids[name]:d} ORDER BY id"))
        return json.dumps({"orders": [dict(row) for row in rows.mappings()]})


mcp.run()
