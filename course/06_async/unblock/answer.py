### BEGIN SOLUTION
import asyncio
### END SOLUTION
import os
### BEGIN SOLUTION
#> import time
### END SOLUTION
from urllib.parse import quote

import httpx
import requests
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

WTTR_URL = os.environ.get("WTTR_URL", "https://wttr.in")
SERPER_URL = os.environ.get("SERPER_URL", "https://google.serper.dev")
TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))
RETRY_PAUSE = float(os.environ.get("RETRY_PAUSE", "0.25"))

mcp = FastMCP("weather-search", mask_error_details=True)


def search_titles(query: str) -> list[str]:
    headers = {"X-API-KEY": os.environ["SERPER_API_KEY"]}
    response = requests.post(f"{SERPER_URL}/search", headers=headers, json={"q": query}, timeout=TIMEOUT)
    if response.status_code != 200:
        raise ToolError(f"The search failed with HTTP {response.status_code}.")
    return [hit["title"] for hit in response.json().get("organic", [])]


@mcp.tool
async def get_temperature(city: str) -> str:
    """Get the current temperature in a city."""
    url = f"{WTTR_URL}/{quote(city, safe='')}?format=j1"
    ### BEGIN SOLUTION
    #> response = httpx.get(url, timeout=TIMEOUT)
    #> if response.status_code == 503:
    #>     time.sleep(RETRY_PAUSE)
    #>     response = httpx.get(url, timeout=TIMEOUT)
    async with httpx.AsyncClient(timeout=TIMEOUT) as http:
        response = await http.get(url)
        if response.status_code == 503:
            await asyncio.sleep(RETRY_PAUSE)
            response = await http.get(url)
    ### END SOLUTION
    if response.status_code != 200:
        raise ToolError(f"No weather for {city!r}. Check the spelling, or try again later.")
    return f"{response.json()['current_condition'][0]['temp_C']}°C"


@mcp.tool
async def web_search(query: str) -> list[str]:
    """Search the web, and get the titles of the top results."""
    ### BEGIN SOLUTION
    #> return search_titles(query)
    return await asyncio.to_thread(search_titles, query)
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
