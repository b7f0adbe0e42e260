"""requests, a Pydantic result, plus signs for spaces, and the library's own exceptions."""

import os
from urllib.parse import quote_plus

import requests
from fastmcp import FastMCP
from pydantic import BaseModel

mcp = FastMCP("weather")


class Weather(BaseModel):
    location: str
    temperature: str
    condition: str
    humidity: str
    wind: str
    feels_like: str
    pressure: str


@mcp.tool()
def get_weather(city: str) -> Weather:
    url = os.getenv("WTTR_URL", "https://wttr.in") + "/" + quote_plus(city.strip()) + "?format=j1"
    response = requests.get(url, timeout=float(os.getenv("UPSTREAM_TIMEOUT", "5")))
    response.raise_for_status()
    (now,), (area,) = response.json()["current_condition"], response.json()["nearest_area"]
    return Weather(
        location=area["areaName"][0]["value"] + ", " + area["country"][0]["value"],
        temperature="{temp_C}°C / {temp_F}°F".format(**now),
        condition=now["weatherDesc"][0]["value"].strip(),
        humidity=now["humidity"] + "%",
        wind=now["windspeedKmph"] + " km/h",
        feels_like=now["FeelsLikeC"] + "°C",
        pressure=now["pressure"],
    )


mcp.run()
