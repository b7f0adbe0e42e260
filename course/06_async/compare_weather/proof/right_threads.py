"""A plain def with a pool of threads, and the limits in the signature."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

import requests
from fastmcp import FastMCP
from pydantic import Field

mcp = FastMCP("weather")


def fetch(city):
    response = requests.get(f"{os.environ['WTTR_URL']}/{requests.utils.quote(city)}?format=j1", timeout=60)
    response.raise_for_status()
    now = response.json()["current_condition"][0]
    return {"temperature": "{temp_C}°C / {temp_F}°F".format(**now), "condition": now["weatherDesc"][0]["value"]}


@mcp.tool
def compare_weather(cities: Annotated[list[str], Field(min_length=1, max_length=10)]) -> dict:
    with ThreadPoolExecutor(5) as pool:
        jobs = {city: pool.submit(fetch, city) for city in cities}
    errors = {city: "not available" for city, job in jobs.items() if job.exception()}
    if len(errors) == len(jobs):
        raise RuntimeError("no weather at all")
    return {"weather": {city: job.result() for city, job in jobs.items() if city not in errors}, "errors": errors}


mcp.run()
