import os
from pathlib import Path

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

### BEGIN SOLUTION
#> ROOT = Path(os.environ["WORKSPACE_ROOT"])
ROOT = Path(os.environ["WORKSPACE_ROOT"]).resolve()
### END SOLUTION

mcp = FastMCP("project")


@mcp.tool(annotations={"destructiveHint": True})
def delete_file(filepath: str) -> str:
    """Delete one file of the workspace. It cannot be brought back."""
    ### BEGIN SOLUTION
    #> # A Path has the methods is_file() and unlink(), which deletes.
    #> raise NotImplementedError  # Replace this line with your code.
    path = (ROOT / filepath).resolve()
    if path != path.resolve() or not path.is_relative_to(ROOT):
        raise ToolError(f"{filepath!r} is outside the workspace.")
    if not path.is_file():
        raise ToolError(f"{filepath!r} is not a file. Check the name; folders cannot be deleted.")
    path.unlink()
    return f"Deleted {filepath}."
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
