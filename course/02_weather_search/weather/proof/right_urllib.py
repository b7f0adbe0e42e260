"""Async over urllib, with a retry, and JSON text for a result."""

import asyncio
import json
import os
import urllib.parse
import urllib.request

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

server = FastMCP("weather")


def fetch(city):
    url = f"{os.environ['WTTR_URL']}/{urllib.parse.quote(city, safe='')}?format=j1"
    with urllib.request.urlopen(url, timeout=float(os.environ["UPSTREAM_TIMEOUT"])) as response:
        return json.load(response)


@server.tool(output_schema=None)
async def get_weather(city: str, attempts: int = 2) -> str:
    for _ in range(attempts):
        try:
            data = await asyncio.to_thread(fetch, city)
            break
        except OSError:
            continue
    else:
        raise ToolError("Không có dữ liệu.")
    now, area = data["current_condition"][0], data["nearest_area"][0]
    weather = {"location": ", ".join(area[part][0]["value"] for part in ("areaName", "country"))}
    weather["temperature"] = f"{int(now['temp_C'])}°C / {int(now['temp_F'])}°F"
    weather["feels_like"] = f"{now['FeelsLikeC']}°C"
    weather["wind"] = f"{now['windspeedKmph']} km/h"
    weather["humidity"] = f"{now['humidity']}%"
    weather["condition"] = now["weatherDesc"][0]["value"]
    return json.dumps(weather)


if __name__ == "__main__":
    asyncio.run(server.run_async())
