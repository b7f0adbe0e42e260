"""An MCP server that answers with pictures: a summary of some numbers, and a city's forecast.

Run it with `python charts.py`. It uses weather_search.py, which lies beside it, and that program's settings
WTTR_URL and UPSTREAM_TIMEOUT.
"""

import asyncio
import io
import statistics
import threading
from collections.abc import Callable
from typing import Annotated, Any
from urllib.parse import quote

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.tools import ToolResult
from fastmcp.utilities.types import Image
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from mcp_types import ResourceLink
from pydantic import BaseModel, Field
from weather_search import READS_THE_WEB, WTTR_URL, City, location_of, reading, send

MAX_NUMBERS = 100_000
LARGEST = 1e100  # Well short of where a sum, or the width of an axis, would overflow.
SERVICE = "The weather service"

mcp = FastMCP("charts", mask_error_details=True)
drawing = threading.Lock()  # Figures are separate, but matplotlib's caches are not made for threads.

Number = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]


class Day(BaseModel):
    date: str
    min_c: int = Field(description="The day's low, in °C")
    max_c: int = Field(description="The day's high, in °C")


class Forecast(BaseModel):
    location: str = Field(description="The place that the service matched, with its country")
    days: list[Day] = Field(min_length=1)


@mcp.tool(annotations={"readOnlyHint": True, "openWorldHint": False})
def analyze_data(
    data: Annotated[list[Number], Field(min_length=1, max_length=MAX_NUMBERS, description="The numbers to analyze")],
) -> list[str | Image]:
    """Get the mean, the median and the range of some numbers, and a histogram of them."""
    mean, median, low, high = statistics.fmean(data), statistics.median(data), min(data), max(data)

    def histogram(axes: Axes) -> None:
        margin = max(abs(low), abs(high)) * 1e-9  # Without it, large numbers that are alike leave no room for bins.
        axes.hist(data, bins=20, range=(low - margin, high + margin), color="lightsteelblue")
        axes.axvline(mean, color="black", label="mean")
        axes.axvline(median, color="black", linestyle="--", label="median")
        axes.set(xlabel="value", ylabel="count")

    summary = f"Count {len(data)}, mean {mean:.15g}, median {median:.15g}, lowest {low:.15g}, highest {high:.15g}."
    return [summary, chart(histogram)]


@mcp.tool(annotations=READS_THE_WEB, output_schema=Forecast.model_json_schema())
async def forecast_chart(city: City) -> ToolResult:
    """Get a city's lows and highs for three days, with a chart and a link to the full report."""
    _, forecast = await ask_wttr(city)

    def lines(axes: Axes) -> None:
        dates = [day.date for day in forecast.days]
        axes.plot(dates, [day.max_c for day in forecast.days], marker="^", label="high")
        axes.plot(dates, [day.min_c for day in forecast.days], marker="v", label="low")
        axes.set_ylabel("°C")

    text = "\n".join([forecast.location, *(f"{day.date}: {day.min_c} to {day.max_c}°C" for day in forecast.days)])
    link = ResourceLink(
        uri=f"weather://reports/{quote(city, safe='')}", name=f"Full report for {city}", mime_type="application/json"
    )
    return ToolResult([text, await asyncio.to_thread(chart, lines), link], forecast.model_dump())


@mcp.resource("weather://reports/{city}", mime_type="application/json")
async def full_report(city: City) -> dict[str, Any]:
    """All that the weather service says about a city, hour by hour."""
    report, _ = await ask_wttr(city)
    return report


async def ask_wttr(city: str) -> tuple[dict[str, Any], Forecast]:
    # wttr.in reads two letters as a language, and answers about Berlin.
    if not any(letter.isalnum() for letter in city) or (city.isascii() and len(city) < 3):
        raise ToolError(f"{city!r} is not a city name. Write it in full, such as 'Los Angeles'.")
    response = await send(SERVICE, "GET", f"{WTTR_URL}/{quote(city, safe='')}", params={"format": "j1"})
    if response.status_code == 404 or response.text.startswith(("location not found", "Unknown location")):
        raise ToolError(f"{SERVICE} knows no city called {city!r}. Check the spelling.")
    with reading(SERVICE, response) as report:
        area = report["nearest_area"][0]
        return report, Forecast(
            location=location_of(city, area["areaName"][0]["value"], area["country"][0]["value"]),
            days=[Day(date=day["date"], min_c=day["mintempC"], max_c=day["maxtempC"]) for day in report["weather"]],
        )


def chart(draw: Callable[[Axes], None]) -> Image:
    buffer = io.BytesIO()
    with drawing:
        figure = Figure(figsize=(5, 3), layout="constrained")
        axes = figure.subplots()
        draw(axes)
        axes.legend()
        figure.savefig(buffer, format="png")
    return Image(data=buffer.getvalue(), format="png")


if __name__ == "__main__":
    mcp.run(show_banner=False)
