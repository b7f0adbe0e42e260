from fastmcp import FastMCP

mcp = FastMCP("calculator")


### BEGIN SOLUTION
#> # Write your tool here.
@mcp.tool
def calculate_sum(a: float, b: float) -> float:
    """Add two numbers."""
    return a + b
### END SOLUTION


if __name__ == "__main__":
    mcp.run()
