import os
import time
from urllib.parse import quote

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

WTTR_URL = os.environ.get("WTTR_URL", "https://wttr.in")
ALERTS_URL = os.environ.get("ALERTS_URL", "https://alerts.example")
TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))
RETRY_PAUSE = float(os.environ.get("RETRY_PAUSE", "0.25"))

mcp = FastMCP("weather")


def fetch_report(city: str) -> dict:
    url = f"{WTTR_URL}/{quote(city, safe='')}?format=j1"
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    for attempt in range(3):
        if attempt:
            time.sleep(RETRY_PAUSE)
        try:
            response = httpx.get(url, timeout=TIMEOUT)
        except httpx.TimeoutException:
            raise ToolError("The weather service took too long. Try again later.") from None
        except httpx.HTTPError:
            continue
        not_found = response.status_code == 500 and response.text.startswith("location not found")
        if response.status_code == 404 or not_found:
            raise ToolError(f"No city is called {city!r}. Check the spelling.")
        if response.status_code >= 500:
            continue
        if response.status_code == 429:
            wait = response.headers.get("Retry-After", "a few")
            raise ToolError(f"The weather service is busy. Try again in {wait} seconds.")
        if response.status_code != 200:
            raise ToolError("The weather service refused the request.")
        try:
            return response.json()
        except ValueError:
            raise ToolError("The weather service sent something that is not a weather report.") from None
    raise ToolError("The weather service failed three times. Try again later.")
    ### END SOLUTION


@mcp.tool
def get_weather(city: str) -> dict:
    """Get the current weather in a city."""
    now = fetch_report(city)["current_condition"][0]
    return {"temperature": f"{now['temp_C']}°C", "condition": now["weatherDesc"][0]["value"]}


@mcp.tool
def send_alert(text: str) -> str:
    """Send a text to the user's phone."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    try:
        httpx.post(f"{ALERTS_URL}/messages", json={"text": text}, timeout=TIMEOUT).raise_for_status()
    except httpx.HTTPError:
        raise ToolError("The text may or may not have arrived. Ask the user before you send it again.") from None
    return "Sent."
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
