import asyncio
import sqlite3
from pathlib import Path

import httpx
from fastmcp import FastMCP
from pydantic_settings import BaseSettings
from starlette.responses import Response


class Settings(BaseSettings):
    notes_db: Path
    alerts_url: str
    port: int
    stop_seconds: int = 30


settings, mcp = Settings(), FastMCP("notes")


def run(sql, values=()):
    db = sqlite3.connect(f"{settings.notes_db.as_uri()}?mode=rw", uri=True)
    try:
        rows = [row[0] for row in db.execute(sql, values)]
        db.commit()
        return rows
    finally:
        db.close()


@mcp.tool
def add_note(order_id: int, text: str) -> str:
    """Add."""
    run("INSERT INTO notes (text, order_id) VALUES (?, ?)", (text, order_id))
    return "Saved."


@mcp.tool
def list_notes(order_id: int) -> dict:
    """List."""
    return {"notes": run("SELECT text FROM notes WHERE order_id = ? ORDER BY rowid", (order_id,))}


@mcp.tool
async def text_the_warehouse(text: str) -> str:
    """Text."""
    async with httpx.AsyncClient(timeout=60, base_url=settings.alerts_url) as http:
        await http.post("/messages", json={"text": text})
    return "Sent."


@mcp.custom_route("/health", methods=["GET"])
async def health(request):
    try:
        await asyncio.to_thread(run, "SELECT 1 FROM notes")
    except sqlite3.DatabaseError:
        return Response(status_code=503)
    return Response()


grace = {"timeout_graceful_shutdown": settings.stop_seconds}
asyncio.run(mcp.run_http_async(port=settings.port, stateless_http=True, json_response=True, uvicorn_config=grace))
