import os
import sqlite3

import httpx
import uvicorn
from fastmcp import FastMCP
from starlette.responses import PlainTextResponse

db = sqlite3.connect(os.environ["NOTES_DB"], isolation_level=None, check_same_thread=False)
mcp = FastMCP("notes")


@mcp.tool
def add_note(order_id: int, text: str) -> str:
    """Add."""
    db.execute("INSERT INTO notes VALUES (NULL, :order, :text)", {"order": order_id, "text": text})
    return "Saved."


@mcp.tool
def list_notes(order_id: int) -> dict:
    """List."""
    rows = sorted(db.execute("SELECT * FROM notes WHERE order_id = ?", [order_id]))
    return {"notes": [row[2] for row in rows]}


@mcp.tool
async def text_the_warehouse(text: str) -> str:
    """Text."""
    async with httpx.AsyncClient(timeout=None) as http:
        await http.post(os.environ["ALERTS_URL"] + "/messages", json={"text": text})
    return "Sent."


@mcp.custom_route("/health", methods=["GET"])
def health(request):
    try:
        return PlainTextResponse(str(db.execute("SELECT count(*) FROM notes").fetchall()))
    except Exception:
        return PlainTextResponse("", 503)


app = mcp.http_app(stateless_http=True, json_response=True, host_origin_protection=True)
uvicorn.run(app, port=int(os.environ["PORT"]), timeout_graceful_shutdown=int(os.getenv("STOP_SECONDS", 5)))
