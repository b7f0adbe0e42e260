"""requests, Pydantic models with an output schema, and the structured content repeated as JSON text."""

import io
import json
import os
from urllib.parse import quote

import requests
from fastmcp import FastMCP
from fastmcp.tools import ToolResult
from fastmcp.utilities.types import Image
from matplotlib.figure import Figure
from mcp_types import ResourceLink
from pydantic import BaseModel

mcp = FastMCP("forecast", mask_error_details=True)


class Day(BaseModel):
    date: str
    min_c: int
    max_c: int
    sun_hours: float


class Forecast(BaseModel):
    days: list[Day]


@mcp.resource("weather://reports/{city}")
def report(city: str) -> str:
    response = requests.get(f"{os.environ['WTTR_URL']}/{quote(city, safe='')}", {"format": "j1"}, timeout=60)
    response.raise_for_status()
    return response.text


@mcp.tool(output_schema=Forecast.model_json_schema())
def forecast_chart(city: str) -> ToolResult:
    weather = json.loads(report(city))["weather"]
    days = [Day(date=d["date"], min_c=d["mintempC"], max_c=d["maxtempC"], sun_hours=d["sunHour"]) for d in weather]
    figure = Figure(figsize=(2, 1))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    axes.bar(range(3), [day.max_c - day.min_c for day in days], bottom=[day.min_c for day in days])
    axes.set_ylim(-90, 60)
    figure.savefig(buffer := io.BytesIO(), format="png")
    forecast = Forecast(days=days)
    link = ResourceLink(uri=f"weather://reports/{quote(city, safe='')}", name="report", mime_type="application/json")
    chart = Image(data=buffer.getvalue(), format="png").to_image_content()
    return ToolResult([forecast.model_dump_json(), chart, link], forecast.model_dump())


if __name__ == "__main__":
    mcp.run()
