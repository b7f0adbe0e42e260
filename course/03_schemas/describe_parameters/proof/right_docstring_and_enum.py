import os
from enum import StrEnum
from urllib.parse import quote

import httpx
from fastmcp import FastMCP
from pydantic import BaseModel, Field

mcp = FastMCP("weather", dereference_schemas=False)


class Units(StrEnum):
    METRIC = "metric"
    IMPERIAL = "imperial"


class Position(BaseModel, use_attribute_docstrings=True):
    latitude: float = Field(ge=-90, le=90)
    """North."""
    longitude: float = Field(ge=-180, le=180)
    """East."""


@mcp.tool
def get_forecast(city: str, days: int = Field(3, gt=0, lt=4), units: Units = Units.METRIC) -> list[str]:
    """A forecast.

    Args:
        city: Where.
        days: For how long.
        units: In which scale.
    """
    report = httpx.get(f"{os.environ['WTTR_URL']}/{quote(city, safe='')}?format=j1").json()
    scale = "C" if units == Units.METRIC else "F"
    return [f"{day['date']}: {day['maxtemp' + scale]}°{scale}" for day in report["weather"][:days]]


@mcp.tool
def format_position(position: Position) -> str:
    return f"{position.latitude},{position.longitude}"


mcp.run()
