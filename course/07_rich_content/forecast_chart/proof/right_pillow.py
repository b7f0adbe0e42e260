"""Async, Pillow, and a resource of its own at another address."""

import io
import os
from urllib.parse import quote

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.tools import ToolResult
from fastmcp.utilities.types import Image
from mcp_types import ResourceLink
from PIL import Image as Picture
from PIL import ImageDraw

server = FastMCP("forecast")


@server.resource("forecast://city/{city}")
async def report(city: str) -> dict:
    async with httpx.AsyncClient(base_url=os.environ["WTTR_URL"], timeout=None) as client:
        response = await client.get(f"/{quote(city, safe='')}?format=j1")
    if response.is_error:
        raise ToolError("no forecast")
    return response.json()


@server.tool
async def forecast_chart(city: str):
    weather = (await report(city))["weather"]
    days = [{"date": day["date"], "min_c": float(day["mintempC"]), "max_c": float(day["maxtempC"])} for day in weather]
    picture = Picture.new("RGB", (90, 120))
    for place, day in enumerate(days):
        ImageDraw.Draw(picture).rectangle((place * 30, 60 - day["max_c"], place * 30 + 20, 60 - day["min_c"]), "red")
    picture.save(buffer := io.BytesIO(), "PNG")
    lines = [f"{day['min_c']}-{day['max_c']}" for day in days]
    link = ResourceLink(uri="forecast://city/" + quote(city, safe=""), name=city)
    return ToolResult([link, Image(data=buffer.getvalue(), format="png"), *lines], {"city": city, "days": days})


server.run()
