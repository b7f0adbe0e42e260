"""Async, with an exception class for what is worth retrying, and a pause that grows."""

import asyncio
import os
from urllib.parse import quote

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

mcp = FastMCP("weather", mask_error_details=True)
http = httpx.AsyncClient(timeout=float(os.environ["UPSTREAM_TIMEOUT"]))


class Passing(ToolError):
    pass


async def once(city):
    try:
        response = await http.get(f"{os.environ['WTTR_URL']}/{quote(city, safe='')}", params={"format": "j1"})
    except httpx.HTTPError as error:
        raise (ToolError if isinstance(error, httpx.TimeoutException) else Passing)("No answer.") from None
    if response.is_server_error and (response.status_code, response.text[:18]) != (500, "location not found"):
        raise Passing("The service is down.")
    if response.is_error or "json" not in response.headers["Content-Type"]:
        raise ToolError(f"{city}: HTTP {response.status_code}, wait {response.headers.get('Retry-After', 0)} s")
    return f"It is {response.json()['current_condition'][0]['temp_C']}°C."


@mcp.tool
async def get_weather(city: str) -> str:
    for factor in (1, 2):
        try:
            return await once(city)
        except Passing:
            await asyncio.sleep(factor * float(os.environ["RETRY_PAUSE"]))
    return await once(city)


@mcp.tool
async def send_alert(text: str) -> dict:
    try:
        response = await http.post(os.environ["ALERTS_URL"] + "/messages", json={"text": text})
        return {"status": response.raise_for_status().status_code}
    except Exception:
        raise ToolError("Perhaps not sent.") from None


mcp.run()
