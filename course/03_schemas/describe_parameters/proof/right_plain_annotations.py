import os
from dataclasses import dataclass
from typing import Annotated, Literal
from urllib.parse import quote

import httpx
from fastmcp import FastMCP
from pydantic import Field

mcp = FastMCP("weather")


@dataclass
class Position:
    latitude: Annotated[float, Field(ge=-90.0, le=90.0, description="North")]
    longitude: Annotated[float, Field(ge=-180.0, le=180.0, description="East")]


@mcp.tool
def get_forecast(
    city: Annotated[str, "Where"],
    days: Annotated[Literal[1, 2, 3], "For how long"] = 3,
    units: Annotated[str, Field(pattern="^(metric|imperial)$", description="metric or imperial")] = "metric",
) -> list[str]:
    report = httpx.get(f"{os.environ['WTTR_URL']}/{quote(city, safe='')}?format=j1").json()
    scale = "C" if units == "metric" else "F"
    return [f"{day['date']}: {day['maxtemp' + scale]}°{scale}" for day in report["weather"][:days]]


@mcp.tool
async def format_position(position: Position) -> str:
    return f"{position.latitude},{position.longitude}"


mcp.run()
