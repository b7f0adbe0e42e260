"""pyplot with its figure closed, and a dict that FastMCP turns into JSON text."""

import io

import matplotlib.pyplot as plt
import numpy
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.tools import ToolResult
from fastmcp.utilities.types import Image

mcp = FastMCP("statistics")


@mcp.tool
def analyze_data(data: list[float]) -> ToolResult:
    if len(data) == 0:
        raise ToolError("no data")
    figure = plt.figure(figsize=(2, 1))
    figure.add_axes((0, 0, 1, 1)).set_axis_off()
    plt.plot(data, marker="o")
    plt.savefig(buffer := io.BytesIO())
    plt.close(figure)
    facts = {"Median": float(numpy.median(data)), "Mean": float(numpy.mean(data)), "Max": max(data)}
    return ToolResult([facts, Image(data=buffer.getvalue(), format="png")], structured_content=facts)


if __name__ == "__main__":
    mcp.run()
