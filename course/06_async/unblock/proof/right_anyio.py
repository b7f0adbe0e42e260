"""anyio's threads and sleep for the weather, and a shared async client for the search."""

import os
from functools import partial
from urllib.parse import quote

import anyio
import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

LIMIT = float(os.environ["UPSTREAM_TIMEOUT"])
mcp = FastMCP("weather-search")
serper = httpx.AsyncClient(base_url=os.environ["SERPER_URL"], headers={"X-API-KEY": os.environ["SERPER_API_KEY"]})


@mcp.tool
async def get_temperature(city: str) -> str:
    ask = partial(httpx.get, f"{os.environ['WTTR_URL']}/{quote(city, safe='')}?format=j1", timeout=LIMIT)
    response = await anyio.to_thread.run_sync(ask)
    if response.status_code == 503:
        await anyio.sleep(float(os.environ["RETRY_PAUSE"]))
        response = await anyio.to_thread.run_sync(ask)
    if response.is_error:
        raise ToolError("No weather.")
    return f"{response.json()['current_condition'][0]['temp_C']}°C"


@mcp.tool
async def web_search(query: str) -> list[str]:
    response = await serper.post("/search", json={"q": query}, timeout=LIMIT)
    return [hit["title"] for hit in response.raise_for_status().json()["organic"]]


mcp.run()
