import os
from typing import Annotated, Literal
from urllib.parse import quote

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import BaseModel, Field

WTTR_URL = os.environ.get("WTTR_URL", "https://wttr.in")
TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))

mcp = FastMCP("weather")


@mcp.tool
def get_forecast(
    ### BEGIN SOLUTION
    #> city: str,
    #> days: int = 3,
    #> units: str = "metric",
    city: Annotated[str, Field(description="The city's name, such as Mumbai")],
    days: Annotated[int, Field(description="How many days, counting today", ge=1, le=3)] = 3,
    units: Annotated[Literal["metric", "imperial"], Field(description="metric is °C, imperial is °F")] = "metric",
    ### END SOLUTION
) -> list[str]:
    """Get the highest temperature of each coming day in a city."""
    try:
        response = httpx.get(f"{WTTR_URL}/{quote(city, safe='')}", params={"format": "j1"}, timeout=TIMEOUT)
        response.raise_for_status()
    except httpx.HTTPError:
        raise ToolError(f"No forecast for {city!r}. Check the spelling, or try again later.") from None
    scale = "C" if units == "metric" else "F"
    return [f"{day['date']}: {day['maxtemp' + scale]}°{scale}" for day in response.json()["weather"][:days]]


class Position(BaseModel):
    ### BEGIN SOLUTION
    #> """Give this model its two fields."""
    latitude: float = Field(description="Degrees north of the equator", ge=-90, le=90)
    longitude: float = Field(description="Degrees east of Greenwich", ge=-180, le=180)
    ### END SOLUTION


@mcp.tool
def format_position(position: Position) -> str:
    """Write a position in the form that map services take."""
    return f"{position.latitude},{position.longitude}"


if __name__ == "__main__":
    mcp.run()
