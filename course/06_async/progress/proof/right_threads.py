"""requests on a thread for each city, and the context fetched rather than passed."""

import asyncio
import os
from pathlib import Path

import requests
from fastmcp import FastMCP
from fastmcp.server.dependencies import get_context

mcp = FastMCP("weather")


def row(city):
    response = requests.get(f"{os.environ['WTTR_URL']}/{city}?format=j1", timeout=60)
    name = city.replace('"', '""')
    return f'"{name}",{response.json()["current_condition"][0]["temp_C"] if response.ok else ""}'


@mcp.tool
async def export_weather(cities: list[str]) -> None:
    lines = []
    while len(lines) < len(cities):
        lines.append(await asyncio.to_thread(row, cities[len(lines)]))
        await get_context().report_progress(len(lines), len(cities))
    Path(os.environ["WORKSPACE_ROOT"], "weather.csv").write_text("\n".join(lines), encoding="utf-8")


mcp.run()
