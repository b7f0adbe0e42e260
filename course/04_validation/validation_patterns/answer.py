import json
import os
from pathlib import Path
### BEGIN SOLUTION
from typing import Annotated, Literal
### END SOLUTION

from fastmcp import FastMCP
### BEGIN SOLUTION
#> from fastmcp.exceptions import ToolError
from pydantic import Field, StringConstraints
### END SOLUTION

ALERTS_FILE = Path(os.environ.get("WORKSPACE_ROOT", ".")) / "alerts.jsonl"

mcp = FastMCP("weather")


@mcp.tool
def create_alert(
    ### BEGIN SOLUTION
    #> city: str,
    #> direction: str,
    #> threshold: float,
    #> send_at: str,
    city: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)],
    direction: Literal["above", "below"],
    threshold: Annotated[float, Field(ge=-50, le=60)],
    send_at: Annotated[str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$")],
    ### END SOLUTION
) -> str:
    """Send a message at a time of day, such as 07:30, if a city is above or below a temperature in °C."""
    ### BEGIN SOLUTION
    #> # To refuse a call from the body: raise ToolError("what is wrong, and what would be right")
    ### END SOLUTION
    alert = {"city": city, "direction": direction, "threshold": threshold, "send_at": send_at}
    with ALERTS_FILE.open("a", encoding="utf-8") as file:
        file.write(json.dumps(alert) + "\n")
    return "The alert is saved."


if __name__ == "__main__":
    mcp.run()
