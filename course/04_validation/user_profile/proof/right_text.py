"""JSON text for a result, and one raise for both errors."""

import json
import os
from pathlib import Path

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

server = FastMCP("users", mask_error_details=True)


@server.tool(output_schema=None)
def get_user_profile(user_id: int, indent: int = 2) -> str:
    users = json.loads(Path(os.environ["WORKSPACE_ROOT"], "users.json").read_bytes())
    found = [user for user in users if user["id"] == user_id > 0]
    if not found:
        raise ToolError(f"{user_id}: {'không tìm thấy' if user_id > 0 else 'không hợp lệ'}")
    return json.dumps(found[0], indent=indent)


server.run()
