import os
from urllib.parse import quote

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import BaseModel

WTTR_URL = os.environ.get("WTTR_URL", "https://wttr.in")
TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))

mcp = FastMCP("weather")


def fetch(city: str) -> tuple[dict, dict]:
    """The place that the service found, and its weather now."""
    try:
        response = httpx.get(f"{WTTR_URL}/{quote(city, safe='')}", params={"format": "j1"}, timeout=TIMEOUT)
        response.raise_for_status()
    except httpx.HTTPError:
        raise ToolError(f"No weather for {city!r}. Check the spelling, or try again later.") from None
    report = response.json()
    return report["nearest_area"][0], report["current_condition"][0]


### BEGIN SOLUTION
#> @mcp.tool
#> def get_conditions(city: str) -> str:
#>     """Get the current conditions in a city."""
#>     area, now = fetch(city)
#>     return f"{area['areaName'][0]['value']}: {now['temp_C']}°C, {now['weatherDesc'][0]['value']}"
class Conditions(BaseModel):
    city: str
    celsius: int
    humidity: int
    condition: str


@mcp.tool
def get_conditions(city: str) -> Conditions:
    """Get the current conditions in a city."""
    area, now = fetch(city)
    return Conditions(
        city=area["areaName"][0]["value"],
        celsius=int(now["temp_C"]),
        humidity=int(now["humidity"]),
        condition=now["weatherDesc"][0]["value"],
    )
### END SOLUTION


if __name__ == "__main__":
    mcp.run()
