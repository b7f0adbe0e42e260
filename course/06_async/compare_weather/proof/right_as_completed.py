"""Results taken as they arrive, and JSON text for a result."""

import asyncio
import json
import os

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

mcp = FastMCP("weather")


async def fetch(city):
    try:
        async with httpx.AsyncClient(base_url=os.environ["WTTR_URL"], timeout=60) as http:
            (now,) = (await http.get(city, params={"format": "j1"})).raise_for_status().json()["current_condition"]
        temperature = f"{now['temp_C']}°C / {now['temp_F']}°F"
        return "weather", city, {"temperature": temperature, "condition": now["weatherDesc"][0]["value"], "city": city}
    except Exception as error:
        return "errors", city, type(error).__name__


@mcp.tool(output_schema=None)
async def compare_weather(cities: list[str]) -> str:
    if len(cities) > 10:
        raise ToolError("Too many.")
    found = {"weather": {}, "errors": {}}
    for job in asyncio.as_completed([fetch(city) for city in cities]):
        kind, city, value = await job
        found[kind][city] = value
    if not found["weather"]:
        raise ToolError("Nothing found.")
    return json.dumps(found)


mcp.run()
