import asyncio
import os
from urllib.parse import quote

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

WTTR_URL = os.environ.get("WTTR_URL", "https://wttr.in")
TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))

mcp = FastMCP("weather")


async def fetch_weather(http: httpx.AsyncClient, city: str) -> dict:
    try:
        response = await http.get(f"{WTTR_URL}/{quote(city, safe='')}?format=j1", timeout=TIMEOUT)
        now = response.raise_for_status().json()["current_condition"][0]
        return {"temperature": f"{now['temp_C']}°C / {now['temp_F']}°F", "condition": now["weatherDesc"][0]["value"]}
    except (httpx.HTTPError, ValueError, LookupError, TypeError):
        raise ToolError(f"No weather for {city!r}. Check the spelling, or try again later.") from None


@mcp.tool
async def compare_weather(cities: list[str]) -> dict:
    """Get the current weather in 1 to 10 cities."""
    ### BEGIN SOLUTION
    #> weather = {}
    #> async with httpx.AsyncClient() as http:
    #>     for city in cities:
    #>         weather[city] = await fetch_weather(http, city)
    #> return {"weather": weather, "errors": {}}
    if not 1 <= len(cities) <= 10:
        raise ToolError("cities must hold 1 to 10 names.")
    async with httpx.AsyncClient() as http:
        outcomes = await asyncio.gather(*[fetch_weather(http, city) for city in cities], return_exceptions=True)

    weather, errors = {}, {}
    for city, outcome in zip(cities, outcomes, strict=True):
        if isinstance(outcome, Exception):
            errors[city] = str(outcome)
        else:
            weather[city] = outcome
    if not weather:
        raise ToolError(" ".join(errors.values()))
    return {"weather": weather, "errors": errors}
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
