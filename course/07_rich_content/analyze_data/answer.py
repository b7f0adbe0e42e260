import io
import statistics

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.utilities.types import Image
from matplotlib.figure import Figure

mcp = FastMCP("charts")


@mcp.tool
def analyze_data(data: list[float]) -> list[str | Image]:
    """Get the mean and the median of some numbers, and a histogram of them."""
    ### BEGIN SOLUTION
    #> # statistics.mean and statistics.median do the arithmetic, and axes.hist(data) draws a histogram.
    #> raise NotImplementedError  # Replace this line with your code.
    if not data:
        raise ToolError("There is nothing to analyze. Give at least one number.")
    summary = f"Mean {statistics.mean(data):.2f}, median {statistics.median(data):.2f}."

    figure = Figure(figsize=(4, 3))
    axes = figure.subplots()
    axes.hist(data)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png")
    return [summary, Image(data=buffer.getvalue(), format="png")]
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
