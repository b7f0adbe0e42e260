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
        try:
            response = await client.post(config["SERPER_URL"] + "/search", json={"q": query, "num": 5})
            response.raise_for_status()
        except httpx.HTTPError as error:
            raise RuntimeError(f"no search: {type(error).__name__}") from None
    return {"titles": [hit["title"] for hit in response.json()["organic"]]}


mcp.run()
