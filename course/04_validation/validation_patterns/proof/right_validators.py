"""An enum, Pydantic validators, and a clock in place of a pattern."""

import json
import os
from datetime import datetime
from enum import StrEnum
from typing import Annotated

from fastmcp import FastMCP
from pydantic import AfterValidator, Field


class Direction(StrEnum):
    ABOVE = "above"
    BELOW = "below"


def city_name(text):
    if len(text.strip()) not in range(1, 61):
        raise ValueError("too short or too long")
    return text.strip()


def time_of_day(text):
    if f"{datetime.strptime(text, '%H:%M'):%H:%M}" != text:
        raise ValueError("not HH:MM")
    return text


mcp = FastMCP("alerts", mask_error_details=True)


@mcp.tool
async def create_alert(
    send_at: Annotated[str, AfterValidator(time_of_day)],
    city: Annotated[str, AfterValidator(city_name)],
    direction: Direction,
    threshold: float = Field(ge=-50, le=60),
    note: str = "",
) -> dict:
    alert = {"send_at": send_at, "city": city, "direction": direction, "threshold": threshold, "note": note}
    with open(os.environ["WORKSPACE_ROOT"] + "/alerts.jsonl", "a", encoding="utf-8") as file:
        file.write(json.dumps(alert) + "\n")
    return alert


mcp.run()
