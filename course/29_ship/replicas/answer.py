### BEGIN SOLUTION
import asyncio
### END SOLUTION
import os
### BEGIN SOLUTION
import sqlite3
import sys
from contextlib import closing
### END SOLUTION

import httpx
from fastmcp import FastMCP
from starlette.responses import JSONResponse

PORT = int(os.environ.get("PORT", "8000"))
STOP_SECONDS = int(os.environ.get("STOP_SECONDS", "20"))

mcp = FastMCP("notes", mask_error_details=True)
### BEGIN SOLUTION
#> notes = {}
NOTES_DB = os.environ.get("NOTES_DB") or sys.exit("Set NOTES_DB to the SQLite file that holds the notes.")


def query(sql, *values):
    with closing(sqlite3.connect(NOTES_DB)) as db, db:
        return db.execute(sql, values).fetchall()
### END SOLUTION


@mcp.tool
def add_note(order_id: int, text: str) -> str:
    """Add a note to an order."""
    ### BEGIN SOLUTION
    #> notes.setdefault(order_id, []).append(text)
    query("INSERT INTO notes (order_id, text) VALUES (?, ?)", order_id, text)
    ### END SOLUTION
    return "Saved."


@mcp.tool
def list_notes(order_id: int) -> dict:
    """Get the notes on an order, oldest first."""
    ### BEGIN SOLUTION
    #> return {"notes": notes.get(order_id, [])}
    return {"notes": [text for (text,) in query("SELECT text FROM notes WHERE order_id = ? ORDER BY id", order_id)]}
    ### END SOLUTION


@mcp.tool
async def text_the_warehouse(text: str) -> str:
    """Send a text to the warehouse. It can take a while."""
    async with httpx.AsyncClient(timeout=60) as http:
        (await http.post(f"{os.environ['ALERTS_URL']}/messages", json={"text": text})).raise_for_status()
    return "Sent."


@mcp.custom_route("/health", methods=["GET"])
async def health(request):
    ### BEGIN SOLUTION
    try:
        await asyncio.to_thread(query, "SELECT id FROM notes LIMIT 1")
    except sqlite3.Error:
        return JSONResponse({"status": "no database"}, status_code=503)
    ### END SOLUTION
    return JSONResponse({"status": "ok"})


if __name__ == "__main__":
    ### BEGIN SOLUTION
    #> mcp.run(transport="http", port=PORT)
    mcp.run(
        transport="http",
        port=PORT,
        stateless_http=True,
        json_response=True,
        uvicorn_config={"timeout_graceful_shutdown": STOP_SECONDS},
    )
    ### END SOLUTION
