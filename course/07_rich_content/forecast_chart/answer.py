import io
import os
from urllib.parse import quote

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.tools import ToolResult
from fastmcp.utilities.types import Image
from matplotlib.figure import Figure
from mcp_types import ResourceLink

WTTR_URL = os.environ.get("WTTR_URL", "https://wttr.in")
TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))

mcp = FastMCP("weather")


def fetch_report(city: str) -> dict:
    try:
        response = httpx.get(f"{WTTR_URL}/{quote(city, safe='')}", params={"format": "j1"}, timeout=TIMEOUT)
        return response.raise_for_status().json()
    except httpx.HTTPError:
        raise ToolError(f"No weather for {city!r}. Check the spelling, or try again later.") from None


@mcp.resource("weather://reports/{city}", mime_type="application/json")
def full_report(city: str) -> dict:
    """All that the weather service says about a city."""
    return fetch_report(city)


@mcp.tool
def forecast_chart(city: str) -> ToolResult:
    """Get a city's lows and highs for three days, with a chart."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    days = [
        {"date": day["date"], "min_c": int(day["mintempC"]), "max_c": int(day["maxtempC"])}
        for day in fetch_report(city)["weather"]
    ]
    text = "\n".join(f"{day['date']}: {day['min_c']} to {day['max_c']}°C" for day in days)

    figure = Figure(figsize=(4, 3))
    axes = figure.subplots()
    for key in ["min_c", "max_c"]:
        axes.plot([day["date"] for day in days], [day[key] for day in days])
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png")
    chart = Image(data=buffer.getvalue(), format="png")

    link = ResourceLink(uri=f"weather://reports/{quote(city, safe='')}", name="Full report")
    return ToolResult(content=[text, chart, link], structured_content={"days": days})
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
