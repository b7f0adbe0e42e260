"""It turns the revision into a hash first, so the log never sees the caller's text."""

import os
import subprocess

from fastmcp import FastMCP
from pydantic import BaseModel, Field

mcp = FastMCP("git", mask_error_details=True)


class Commit(BaseModel):
    hash: str
    author: str
    subject: str


def git(*arguments):
    return subprocess.check_output(["git", *arguments], cwd=os.environ["WORKSPACE_ROOT"]).decode().strip("\0\n")


@mcp.tool
def git_log(revision: str = "HEAD", limit: int = Field(10, gt=0, lt=51)) -> list[Commit]:
    start = git("rev-parse", "--verify", "--end-of-options", revision)
    records = git("log", "-z", f"-{limit}", "--format=%H%n%an%n%s%n.", start).split("\0")
    return [Commit(**dict(zip(Commit.model_fields, record.split("\n"), strict=False))) for record in records]


if __name__ == "__main__":
    mcp.run()
