### BEGIN SOLUTION
import sys

### END SOLUTION
from fastmcp import FastMCP

mcp = FastMCP("calculator")


@mcp.tool
def calculate_sum(a: float, b: float) -> float:
    """Add two numbers."""
    return a + b


if __name__ == "__main__":
    ### BEGIN SOLUTION
    #> print("Calculator is starting", flush=True)
    print("Calculator is starting", file=sys.stderr)
    ### END SOLUTION
    try:
        mcp.run()
    finally:
        ### BEGIN SOLUTION
        #> print("Calculator has stopped")
        print("Calculator has stopped", file=sys.stderr)
        ### END SOLUTION
