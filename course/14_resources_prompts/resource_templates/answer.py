import json
import os
from pathlib import Path
from urllib.parse import quote

from fastmcp import FastMCP
from mcp import MCPError

ROOT = Path(os.environ.get("WORKSPACE_ROOT", ".")).resolve()
mcp = FastMCP("station")


def readings() -> dict[str, float]:
    return json.loads((ROOT / "readings.json").read_text(encoding="utf-8"))


### BEGIN SOLUTION
#> # Write your template and your resource here.
@mcp.resource("station://temperature/{device}{?units}", mime_type="application/json")
def temperature(device: str, units: str = "celsius") -> dict:
    """A device's latest temperature, in celsius or fahrenheit."""
    if units not in ("celsius", "fahrenheit"):
        raise MCPError(-32602, "The units must be celsius or fahrenheit.")
    celsius = readings().get(device)
    if celsius is None:
        raise MCPError(-32602, f"There is no device called {device!r}. See station://devices.")
    value = celsius if units == "celsius" else round(celsius * 9 / 5 + 32, 1)
    return {"device": device, "temperature": value, "units": units}


@mcp.resource("station://devices", mime_type="application/json")
def devices() -> list[str]:
    """The URI of each device's temperature."""
    return [f"station://temperature/{quote(name, safe='')}" for name in readings()]
### END SOLUTION


if __name__ == "__main__":
    mcp.run()
