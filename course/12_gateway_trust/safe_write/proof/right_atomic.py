"""A model for the result, a temporary file that is renamed, and all of .git protected."""

import hashlib
import os
import tempfile
from pathlib import Path

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import BaseModel

ROOT = Path(os.environ["WORKSPACE_ROOT"]).resolve()
mcp = FastMCP("files")


class Written(BaseModel):
    path: str
    bytes_written: int
    sha256: str


@mcp.tool
def write_file(file_path: str, content: str, note: str = "") -> Written:
    target = ROOT.joinpath(file_path).resolve()
    while target != (again := target.resolve()):
        target = again
    names = [ROOT / name for name in (".env", ".git", "config/production_keys.json")]
    banned = {str(each).casefold() for each in (*names, *map(Path.resolve, names))}
    if ROOT not in target.parents or banned & {str(each).casefold() for each in (target, *target.parents)}:
        raise ToolError("Refused.")
    data = content.encode()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=target.parent, delete=False) as file:
        file.write(data)
    os.replace(file.name, target)
    return Written(path=file_path, bytes_written=len(data), sha256=hashlib.sha256(data).hexdigest())


mcp.run()
