"""Async, named in the decorator, with an optional parameter, another tool and a reply in words."""

import fastmcp

app = fastmcp.FastMCP()


@app.tool(name="calculate_sum", description="Adds a to b.")
async def add(a: int | float, b: int | float, label: str = "Sum") -> str:
    return f"{label}: {a} + {b} = {a + b}"


@app.tool()
def ping() -> str:
    return "pong"


app.run(transport="stdio")
