"""os.path, with the separator that makes startswith sound, and errors taken from the attempt."""

import os

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

server = FastMCP("files")


@server.tool
async def delete_file(filepath: str) -> dict:
    root = os.path.realpath(os.getenv("WORKSPACE_ROOT"))
    target = os.path.realpath(os.path.join(root, filepath))
    if not target.startswith(root + os.sep) or os.path.realpath(target) != target:
        raise ToolError("Access denied.")
    try:
        os.remove(target)
    except OSError as error:
        raise ToolError(f"Cannot delete {filepath}: {error.strerror}") from None
    return {"deleted": target}


server.run()
