import csv
import os
from pathlib import Path
from urllib.parse import quote

import httpx
from fastmcp import Context, FastMCP

WTTR_URL = os.environ.get("WTTR_URL", "https://wttr.in")
TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))
EXPORT_FILE = Path(os.environ.get("WORKSPACE_ROOT", ".")) / "weather.csv"

mcp = FastMCP("weather")


async def fetch_temperature(http: httpx.AsyncClient, city: str) -> str:
    """The temperature in °C, or an empty string if the city fails."""
    try:
        response = await http.get(f"{WTTR_URL}/{quote(city, safe='')}?format=j1", timeout=TIMEOUT)
        return response.raise_for_status().json()["current_condition"][0]["temp_C"]
    except (httpx.HTTPError, ValueError, LookupError, TypeError):
        return ""


@mcp.tool
### BEGIN SOLUTION
#> async def export_weather(cities: list[str]) -> str:
async def export_weather(cities: list[str], ctx: Context) -> str:
### END SOLUTION
    """Save the current temperature of each city to weather.csv."""
    ### BEGIN SOLUTION
    #> with EXPORT_FILE.open("w", encoding="utf-8", newline="") as file:
    #>     async with httpx.AsyncClient() as http:
    #>         for city in cities:
    #>             csv.writer(file).writerow([city, await fetch_temperature(http, city)])
    rows = []
    async with httpx.AsyncClient() as http:
        for city in cities:
            rows.append([city, await fetch_temperature(http, city)])
            await ctx.report_progress(len(rows), len(cities))
    with EXPORT_FILE.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    ### END SOLUTION
    return "Saved weather.csv."


if __name__ == "__main__":
    mcp.run()
