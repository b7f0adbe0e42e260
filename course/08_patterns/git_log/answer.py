import os
import subprocess
from typing import Annotated

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import Field

ROOT = os.environ["WORKSPACE_ROOT"]

mcp = FastMCP("project")


@mcp.tool
### BEGIN SOLUTION
#> def git_log(revision: str = "HEAD", limit: int = 10) -> list[dict]:
def git_log(revision: str = "HEAD", limit: Annotated[int, Field(ge=1, le=50)] = 10) -> list[dict]:
### END SOLUTION
    """List the newest commits of a branch, a tag or a commit."""
    ### BEGIN SOLUTION
    #> # The options that you need are --max-count=N and --format=...
    #> raise NotImplementedError  # Replace this line with your code.
    command = ["git", "log", f"--max-count={limit}", "--format=%H%x00%an%x00%s", "--end-of-options", revision, "--"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    if done.returncode != 0:
        raise ToolError(f"git knows no revision {revision!r}. Give a branch, a tag or a hash.")
    rows = [line.split("\0") for line in done.stdout.split("\n") if line]
    return [{"hash": row[0], "author": row[1], "subject": row[2]} for row in rows]
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
