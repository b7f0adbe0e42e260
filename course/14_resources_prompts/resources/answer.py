import os
from pathlib import Path

from fastmcp import FastMCP
from mcp import MCPError

ROOT = Path(os.environ.get("WORKSPACE_ROOT", ".")).resolve()
mcp = FastMCP("station")


### BEGIN SOLUTION
#> # Write your three resources here.
def existing(name: str) -> Path:
    if not (ROOT / name).is_file():
        raise MCPError(-32602, f"The station has no {name} yet.")
    return ROOT / name


@mcp.resource("station://notes", mime_type="text/markdown")
def notes() -> str:
    """The notes of the station's keeper."""
    return existing("notes.md").read_text(encoding="utf-8")


@mcp.resource("station://cities", mime_type="application/json")
def cities() -> list[str]:
    """The cities that the station follows."""
    return [line for line in existing("cities.txt").read_text(encoding="utf-8").splitlines() if line]


@mcp.resource("station://map", mime_type="image/png")
def weather_map() -> bytes:
    """The latest weather map."""
    return existing("map.png").read_bytes()
### END SOLUTION


if __name__ == "__main__":
    mcp.run()
