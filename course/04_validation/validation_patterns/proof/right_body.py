"""Every rule is an `if` in the body."""

import json
import os
import re
from pathlib import Path

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

mcp = FastMCP("alerts")


def save(**alert):
    with Path(os.environ["WORKSPACE_ROOT"], "alerts.jsonl").open("a", encoding="utf-8") as file:
        print(json.dumps(alert, ensure_ascii=False), file=file)


@mcp.tool
def create_alert(city: str, direction: str, threshold: float, send_at: str) -> str:
    city = city.strip()
    if not 1 <= len(city) <= 60:
        raise ToolError("City needs 1 to 60 characters.")
    if direction not in ("above", "below"):
        raise ToolError("Direction is above or below.")
    if not -50 <= threshold <= 60:
        raise ToolError("Threshold is from -50 to 60.")
    if not re.fullmatch(r"\d\d:\d\d", send_at, re.ASCII) or int(send_at[:2]) > 23 or int(send_at[3:]) > 59:
        raise ToolError("Write send_at like 07:30.")
    save(city=city, direction=direction, threshold=threshold, send_at=send_at)
    return "Saved."


mcp.run()
