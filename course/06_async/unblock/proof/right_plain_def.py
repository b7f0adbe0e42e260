"""No async at all: FastMCP gives each call a thread."""

import os
import time

import requests
from fastmcp import FastMCP

LIMIT = float(os.environ["UPSTREAM_TIMEOUT"])
mcp = FastMCP("weather-search")


@mcp.tool
def get_temperature(city: str) -> str:
    url = f"{os.environ['WTTR_URL']}/{requests.utils.quote(city, safe='')}?format=j1"
    if (response := requests.get(url, timeout=LIMIT)).status_code == 503:
        time.sleep(float(os.environ["RETRY_PAUSE"]))
        response = requests.get(url, timeout=LIMIT)
    response.raise_for_status()
    return response.json()["current_condition"][0]["temp_C"] + "°C"


@mcp.tool
def web_search(query: str) -> list[str]:
    headers = {"X-API-KEY": os.environ["SERPER_API_KEY"]}
    response = requests.post(os.environ["SERPER_URL"] + "/search", json={"q": query}, headers=headers, timeout=LIMIT)
    response.raise_for_status()
    return [hit["title"] for hit in response.json()["organic"]]


mcp.run()
