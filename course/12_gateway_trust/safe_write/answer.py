import hashlib
import os
from pathlib import Path

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

ROOT = Path(os.environ["WORKSPACE_ROOT"]).resolve()
PROTECTED = [".env", ".git/config", "config/production_keys.json"]  # Counted from ROOT.

mcp = FastMCP("files")


@mcp.tool
def write_file(file_path: str, content: str) -> dict:
    """Write a text file in the workspace, and get its size and SHA-256."""
    ### BEGIN SOLUTION
    #> path = os.path.abspath(os.path.join(ROOT, file_path))
    #> if not path.startswith(str(ROOT)):
    #>     raise ToolError(f"{file_path!r} is outside the workspace.")
    #> if any(file_path.endswith(name) for name in PROTECTED):
    #>     raise ToolError(f"{file_path!r} is protected.")
    #> os.makedirs(os.path.dirname(path), exist_ok=True)
    #> with open(path, "w", encoding="utf-8") as file:
    #>     file.write(content)
    #> return {"path": file_path, "bytes_written": len(content), "sha256": hash(content)}
    path = (ROOT / file_path).resolve()
    if path != path.resolve() or not path.is_relative_to(ROOT):
        raise ToolError(f"{file_path!r} is outside the workspace.")
    name = path.relative_to(ROOT).as_posix()
    named = [ROOT / each for each in PROTECTED]
    places = [str(place).lower() for each in named for place in (each, each.resolve())]  # One may be a symlink.
    if str(path).lower() in places:  # macOS and Windows ignore letter case.
        raise ToolError(f"{file_path!r} is protected.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode("utf-8"))
    data = path.read_bytes()
    return {"path": name, "bytes_written": len(data), "sha256": hashlib.sha256(data).hexdigest()}
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
