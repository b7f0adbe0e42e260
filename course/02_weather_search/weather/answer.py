import os
from urllib.parse import quote

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

WTTR_URL = os.environ.get("WTTR_URL", "https://wttr.in")
TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))

mcp = FastMCP("weather")


@mcp.tool
def get_weather(city: str) -> dict:
    """Get the current weather in a city."""
    ### BEGIN SOLUTION
    #> # Report a failure with: raise ToolError("what went wrong")
    #> raise NotImplementedError  # Replace this line with your code.
    url = f"{WTTR_URL}/{quote(city, safe='')}"
    try:
        response = httpx.get(url, params={"format": "j1"}, timeout=TIMEOUT)
    except httpx.HTTPError:
        raise ToolError("The weather service did not answer. Try again later.") from None
    if response.status_code != 200:
        raise ToolError(f"No weather for {city!r}. Check the spelling, or try again later.")

    report = response.json()
    now = report["current_condition"][0]
    area = report["nearest_area"][0]
    return {
        "location": f"{area['areaName'][0]['value']}, {area['country'][0]['value']}",
        "temperature": f"{now['temp_C']}°C / {now['temp_F']}°F",
        "condition": now["weatherDesc"][0]["value"],
        "humidity": f"{now['humidity']}%",
        "wind": f"{now['windspeedKmph']} km/h",
        "feels_like": f"{now['FeelsLikeC']}°C",
    }
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
