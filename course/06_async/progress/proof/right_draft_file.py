"""Rows go to a draft, which replaces the file at the end. It also reports 0 at the start."""

import os
from pathlib import Path

import httpx
from fastmcp import Context, FastMCP

FILE = Path(os.environ["WORKSPACE_ROOT"], "weather.csv")
mcp = FastMCP("weather")


@mcp.tool
async def export_weather(ctx: Context, cities: list[str]) -> dict:
    draft = FILE.with_suffix(".part")
    await ctx.report_progress(0, len(cities), "starting")
    try:
        with draft.open("w", encoding="utf-8") as file:
            async with httpx.AsyncClient(base_url=os.environ["WTTR_URL"], timeout=60) as http:
                for done, city in enumerate(cities, start=1):
                    response = await http.get(city, params={"format": "j1"})
                    celsius = response.json()["current_condition"][0]["temp_C"] if response.is_success else ""
                    file.write('"{}",{}\n'.format(city.replace('"', '""'), celsius))
                    await ctx.report_progress(progress=done, total=len(cities), message=city)
        draft.replace(FILE)
    finally:
        draft.unlink(missing_ok=True)
    return {"rows": len(cities)}


mcp.run()
