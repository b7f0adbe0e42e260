"""Logs to stderr, with the goodbye in an exit handler."""

import atexit
import logging

from fastmcp import FastMCP

logging.basicConfig(level=logging.INFO)
mcp = FastMCP("calculator")


@mcp.tool
async def calculate_sum(a: float, b: float) -> dict:
    return {"sum": a + b}


logging.info("starting")
atexit.register(logging.info, "stopped")
mcp.run()
