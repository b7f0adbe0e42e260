from dataclasses import dataclass
from typing import Annotated, Literal

from fastmcp import FastMCP
from pydantic import Field

mcp = FastMCP("weather")


@dataclass
class Position:
    latitude: Annotated[float, Field(ge=-90.0, le=90.0, description="North")]
    longitude: Annotated[float, Field(ge=-180.0, le=180.0, description="East")]


@mcp.tool
async def get_forecast(
    city: Annotated[str, "Where"],
    days: Annotated[Literal[1, 2, 3], "For how long"] = 3,
    units: Annotated[str, Field(pattern="^(metric|imperial)$", description="metric or imperial")] = "metric",
) -> dict:
    return {"city": city, "days": days, "units": units}


@mcp.tool
async def format_position(position: Position) -> str:
    return f"{position.latitude},{position.longitude}"


mcp.run()
