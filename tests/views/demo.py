"""A server with one tool for each thing that a view must draw."""

import asyncio
import io
import os
import time
from typing import Annotated, Literal

import mcp_types as types
from fastmcp import Context, FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.utilities.types import Image
from PIL import Image as Picture
from pydantic import BaseModel, Field

server = FastMCP("demo")


class Place(BaseModel):
    lat: float
    lon: float = 0


@server.tool
async def forecast(
    ctx: Context,
    city: Annotated[str, Field(description="The city's name.")],
    days: Annotated[int, Field(ge=1, le=7)] = 3,
    units: Literal["metric", "imperial"] = "metric",
    hourly: bool = False,
    near: Place | None = None,
    tags: list[str] | None = None,
) -> dict:
    """The forecast for a city."""
    await ctx.report_progress(1, 2, "half way")
    return {"city": city, "days": days, "units": units, "hourly": hourly, "near": near, "tags": tags}


@server.tool
def chart():
    """A picture, and a link to its data."""
    png = io.BytesIO()
    Picture.linear_gradient("L").rotate(90).resize((240, 40)).save(png, "png")
    link = types.ResourceLink(uri="weather://oslo", name="Oslo")
    return ["Three days", Image(data=png.getvalue(), format="png"), link]


@server.tool
def refuse(reason: str):
    raise ToolError(reason)


@server.tool
async def blocking(city: str) -> str:
    time.sleep(0.25)
    return city


@server.tool
async def waiting(city: str) -> str:
    await asyncio.sleep(0.25)
    return city


if __name__ == "__main__":
    server.tool(lambda: os._exit(1), name="die")
    server.run()
