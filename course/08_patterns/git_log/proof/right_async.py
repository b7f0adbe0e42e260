"""An asyncio subprocess, a refusal of dashes, a field a line, and the list under a key."""

import asyncio
import os

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

server = FastMCP("git")


@server.tool
async def git_log(revision: str = "HEAD", limit: int = 10) -> dict:
    if revision.startswith("-") or limit not in range(1, 51):
        raise ToolError("bad arguments")
    git = await asyncio.create_subprocess_exec(
        *("git", "-C", os.environ["WORKSPACE_ROOT"], "log", "-n", str(limit), "--format=%H%n%an%n%s%n%as"),
        *(revision, "--"),
        stdout=asyncio.subprocess.PIPE,
    )
    output, _ = await git.communicate()
    if git.returncode:
        raise ToolError("git failed")
    lines, keys = output.decode().split("\n")[:-1], ("hash", "author", "subject", "date")
    return {"commits": [dict(zip(keys, lines[at : at + 4], strict=True)) for at in range(0, len(lines), 4)]}


server.run()
