import os
from urllib.parse import quote

import requests
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from typing_extensions import TypedDict

mcp = FastMCP("weather")


class Conditions(TypedDict):
    city: str
    celsius: float
    humidity: float
    condition: str
    country: str


@mcp.tool
def get_conditions(city: str) -> Conditions:
    response = requests.get(f"{os.environ['WTTR_URL']}/{quote(city, safe='')}?format=j1", timeout=60)
    if not response.ok:
        raise ToolError("Unknown place")
    (area,), (now,) = response.json()["nearest_area"], response.json()["current_condition"]
    return {
        "city": area["areaName"][0]["value"],
        "country": area["country"][0]["value"],
        "celsius": float(now["temp_C"]),
        "humidity": float(now["humidity"]),
        "condition": now["weatherDesc"][0]["value"],
    }


mcp.run()
