"""Reads .env on each call without touching the environment, and raises plain exceptions."""

import os

import httpx
from dotenv import dotenv_values
from fastmcp import FastMCP

mcp = FastMCP("search")


@mcp.tool
async def web_search(query: str) -> dict:
    config = {**dotenv_values(os.path.join(os.path.dirname(__file__), ".env")), **os.environ}
    if not config.get("SERPER_API_KEY"):
        raise RuntimeError("missing SERPER_API_KEY")
    async with httpx.AsyncClient(headers={"X-API-KEY": config["SERPER_API_KEY"].strip()}, timeout=30) as client:
        response = await client.post(config["SERPER_URL"] + "/search", json={"q": query, "num": 5})
    return {"titles": [hit["title"] for hit in response.raise_for_status().json()["organic"]]}


mcp.run()
