import json
import os
from pathlib import Path

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

USERS_FILE = Path(os.environ.get("WORKSPACE_ROOT", ".")) / "users.json"

mcp = FastMCP("weather")


@mcp.tool
def get_user_profile(user_id: int) -> dict:
    """Get a user's name and home city."""
    users = json.loads(USERS_FILE.read_text(encoding="utf-8"))
    ### BEGIN SOLUTION
    #> # Report a failure with: raise ToolError("what went wrong")
    #> raise NotImplementedError  # Replace this line with your code.
    if user_id <= 0:
        raise ToolError(f"user_id must be a positive whole number, not {user_id}.")
    for user in users:
        if user["id"] == user_id:
            return user
    raise ToolError(f"No user has the id {user_id}. Ask the user to check it.")
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
