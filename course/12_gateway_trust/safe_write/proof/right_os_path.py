"""os.path, text mode, an absolute path in the result, and JSON text."""

import hashlib
import json
import os

from fastmcp import FastMCP

mcp = FastMCP("files")


@mcp.tool
async def write_file(file_path: str, content: str) -> str:
    root = os.path.realpath(os.environ["WORKSPACE_ROOT"])
    target = os.path.realpath(os.path.join(root, file_path))
    if os.path.commonpath([root, target]) != root or os.path.realpath(target) != target:
        raise PermissionError("outside the workspace")
    for name in (".env", ".git/config", "config/production_keys.json"):
        place = os.path.normpath(os.path.join(root, name))
        if target.lower() in (place.lower(), os.path.realpath(place).lower()):
            raise PermissionError("protected")
    os.makedirs(os.path.dirname(target), exist_ok=True)
    with open(target, "w", encoding="utf-8") as file:
        file.write(content)
    with open(target, "rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return json.dumps({"path": target, "bytes_written": os.path.getsize(target), "sha256": digest})


mcp.run()
