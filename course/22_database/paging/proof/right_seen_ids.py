"""The cursor lists every id that has been shown, so a new order turns up on a later page."""

import base64
import json
import os
import sqlite3
import zlib

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

mcp = FastMCP("orders", mask_error_details=True)
db = sqlite3.connect(os.environ["ORDERS_DB"])
db.row_factory = sqlite3.Row


@mcp.tool
async def list_orders(limit: int = 20, cursor: str = "") -> dict:
    try:
        assert 0 < limit <= 50
        seen = json.loads(zlib.decompress(base64.b85decode(cursor))) if cursor else []
    except Exception:
        raise ToolError("Bad limit or cursor.") from None
    left = [dict(row) for row in db.execute("SELECT * FROM orders ORDER BY 4 DESC, 1 DESC") if row["id"] not in seen]
    seen += [order["id"] for order in left[:limit]]
    following = base64.b85encode(zlib.compress(json.dumps(seen).encode())).decode()
    return {"orders": left[:limit], "next_cursor": following if len(left) > limit else None}


mcp.run()
