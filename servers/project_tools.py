"""An MCP server with a Wrapper (git_log), an Aggregator (project_status) and a Guard (delete_file).

Run it with `python project_tools.py`. It uses weather_search.py, which lies beside it, and reads its settings
in the same way. A tool whose setting is missing says so, and the others still work.

    WORKSPACE_ROOT     the folder of git_log and delete_file; it has no default
    PROJECTS_URL       the project tracker; it has no default
    UPSTREAM_TIMEOUT   seconds to wait for git or the tracker (default 5)
"""

import asyncio
import logging
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import BaseModel, Field
from weather_search import READS_THE_WEB, TIMEOUT, reading, send, setting

log = logging.getLogger("project_tools")
mcp = FastMCP("project-tools", mask_error_details=True)

ONE_LINE = r"^[^\x00-\x1f]+$"


class Commit(BaseModel):
    hash: str
    author: str
    date: str
    subject: str


class Tasks(BaseModel):
    done: int
    total: int


class Budget(BaseModel):
    spent: float
    remaining: float


class Status(BaseModel):
    tasks: Tasks | None = None
    budget: Budget | None = None
    team: list[str] | None = None
    unavailable: list[str] = Field(description="The parts that are null because they could not be fetched")


SUMMARIES: dict[str, Callable[[Any], object]] = {
    "tasks": lambda tasks: Tasks(done=sum(task["status"] == "done" for task in tasks), total=len(tasks)),
    "budget": lambda budget: Budget(spent=budget["spent"], remaining=budget["total"] - budget["spent"]),
    "team": lambda team: [str(group["name"]) for group in team],
}


@mcp.tool(annotations={"readOnlyHint": True, "openWorldHint": False})
def git_log(
    revision: Annotated[str, Field(max_length=250, pattern=ONE_LINE, description="A branch, tag or hash")] = "HEAD",
    limit: Annotated[int, Field(ge=1, le=50, description="How many commits to list")] = 10,
) -> list[Commit]:
    """List the newest commits of the workspace's git repository."""
    root = workspace()
    if revision.startswith("-"):
        raise ToolError("A revision cannot begin with a dash. Give a branch, a tag or a hash.")
    if not (root / ".git").exists():  # git would otherwise search the folders above the workspace.
        raise ToolError("The workspace is not a git repository.")
    # The user's own git settings could otherwise add lines to the output, or change its encoding.
    options = [f"--max-count={limit}", "--format=%H%x00%an%x00%aI%x00%s", "--no-show-signature", "--encoding=UTF-8"]
    command = ["git", "--git-dir=.git", "log", *options, "--end-of-options", revision, "--"]
    try:
        done = subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT)
    except FileNotFoundError:
        raise ToolError("git is not installed, or is not on the server's PATH.") from None
    except subprocess.TimeoutExpired:
        raise ToolError(f"git did not finish within {TIMEOUT:g} seconds.") from None
    if done.returncode != 0:
        log.warning("git log failed: %r", done.stderr)
        raise ToolError(f"git found no revision {revision!r}. Give a branch, a tag or a hash.")
    rows = [line.decode(errors="replace").split("\0") for line in done.stdout.split(b"\n") if line]
    return [Commit(**dict(zip(Commit.model_fields, row, strict=True))) for row in rows]


@mcp.tool(annotations=READS_THE_WEB)
async def project_status(
    project_id: Annotated[str, Field(min_length=1, max_length=200, description="Such as 'weather-app'")],
) -> Status:
    """Get a project's progress, budget and team. A part that cannot be fetched is null, and the rest are kept."""
    tracker = setting("PROJECTS_URL").rstrip("/")
    if not tracker:
        raise ToolError("There is no project tracker. Set PROJECTS_URL to its address.")
    if project_id in (".", ".."):  # quote leaves these alone, and in a URL they lead to another path.
        raise ToolError(f"{project_id!r} is not a project's id.")
    service, parts, errors = "The project tracker", {}, {}

    async def fetch(part: str) -> None:
        try:
            response = await send(service, "GET", f"{tracker}/projects/{quote(project_id, safe='')}/{part}")
            if response.status_code == 404:
                raise ToolError(f"{service} knows no project {project_id!r}. Check the id.")
            with reading(service, response) as data:
                parts[part] = SUMMARIES[part](data)
        except ToolError as error:
            errors[part] = str(error)

    await asyncio.gather(*map(fetch, SUMMARIES))
    if not parts:
        raise ToolError(" ".join(sorted(set(errors.values()))))
    return Status.model_validate({**parts, "unavailable": [part for part in SUMMARIES if part in errors]})


@mcp.tool(annotations={"readOnlyHint": False, "destructiveHint": True, "openWorldHint": False})
def delete_file(
    filepath: Annotated[str, Field(max_length=4096, pattern=ONE_LINE, description="A path in the workspace")],
) -> str:
    """Delete one file of the workspace. It cannot be brought back. For a symbolic link, only the link goes."""
    root = workspace()
    asked = root / filepath
    path = Path(os.path.realpath(asked.parent), asked.name)
    target = Path(os.path.realpath(path))
    is_real = Path(os.path.realpath(path.parent)) == path.parent  # At a loop of links, realpath leaves the rest.
    if not (is_real and path.is_relative_to(root) and target.is_relative_to(root)):
        raise ToolError(f"{filepath!r} is outside the workspace.")
    if ".git" in (part.casefold() for part in path.relative_to(root).parts):
        raise ToolError(f"{filepath!r} is part of a git repository's own records.")
    try:
        if path.is_dir():
            raise ToolError(f"{filepath!r} is a folder. Only files can be deleted.")
        path.unlink()
    except OSError as error:
        raise ToolError(f"{filepath!r} could not be deleted: {error.strerror}.") from None
    return f"Deleted {path.relative_to(root).as_posix()}."


def workspace() -> Path:
    """Never the current folder: a desktop host may start a server in the home folder, or above it."""
    named = setting("WORKSPACE_ROOT")
    if not (named and os.path.isabs(named) and os.path.isdir(named)):
        raise ToolError("Set WORKSPACE_ROOT to the absolute path of the folder that this tool may use.")
    return Path(named).resolve()


if __name__ == "__main__":
    mcp.run(show_banner=False)
