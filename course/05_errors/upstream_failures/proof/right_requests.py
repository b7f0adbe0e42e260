"""requests, recursion in place of a loop, and a needless pause after the last attempt."""

import os
import time

import requests
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

TIMEOUT = float(os.environ["UPSTREAM_TIMEOUT"])
mcp = FastMCP("weather")


def fetch(city, left=3):
    if not left:
        raise ToolError("Gave up.")
    try:
        response = requests.get(f"{os.environ['WTTR_URL']}/{requests.utils.quote(city)}?format=j1", timeout=TIMEOUT)
        match response.status_code:
            case 200:
                return response.json()
            case 429:
                raise ToolError("Busy: " + response.headers.get("retry-after", "no idea how long"))
            case status if status < 500 or (status == 500 and response.text.startswith("location not found")):
                raise ToolError(f"Nothing for {city}.")
    except requests.JSONDecodeError:
        raise ToolError("Not JSON.") from None
    except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
        pass
    time.sleep(float(os.environ["RETRY_PAUSE"]))
    return fetch(city, left - 1)


@mcp.tool
def get_weather(city: str) -> dict:
    now = fetch(city)["current_condition"][0]
    return {"temperature": now["temp_C"] + "°C", "condition": now["weatherDesc"][0]["value"]}


@mcp.tool
def send_alert(text: str) -> None:
    requests.post(os.environ["ALERTS_URL"] + "/messages", json={"text": text}, timeout=TIMEOUT).raise_for_status()


mcp.run()
