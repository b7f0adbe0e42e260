import os
from urllib.parse import quote

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.tools import ToolResult

mcp = FastMCP("weather")
KINDS = {"city": "string", "celsius": "number", "humidity": "integer", "condition": "string"}
SCHEMA = {"type": "object", "properties": {name: {"type": kind} for name, kind in KINDS.items()}, "required": [*KINDS]}


@mcp.tool(output_schema=SCHEMA)
async def get_conditions(city: str) -> ToolResult:
    async with httpx.AsyncClient(base_url=os.environ["WTTR_URL"], timeout=60) as client:
        response = await client.get(f"/{quote(city, safe='')}", params={"format": "j1"})
    if response.status_code != 200:
        raise ToolError("Unknown place")
    name, now = response.json()["nearest_area"][0]["areaName"][0]["value"], response.json()["current_condition"][0]
    values = [name, int(now["temp_C"]), int(now["humidity"]), now["weatherDesc"][0]["value"]]
    return ToolResult(f"It is {now['temp_C']}°C in {name}.", dict(zip(KINDS, values, strict=True)))


mcp.run()
