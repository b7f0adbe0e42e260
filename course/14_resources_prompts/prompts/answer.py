import os
from pathlib import Path
from typing import Annotated

import mcp_types as T
from fastmcp import FastMCP
from fastmcp.prompts import Message
from mcp import MCPError
from pydantic import Field

ROOT = Path(os.environ.get("WORKSPACE_ROOT", ".")).resolve()
mcp = FastMCP("station")


### BEGIN SOLUTION
#> # Write your prompt here.
def attached(uri: str, mime_type: str, text: str) -> Message:
    return Message(T.EmbeddedResource(resource=T.TextResourceContents(uri=uri, mime_type=mime_type, text=text)))


@mcp.prompt(name="analyze-project")
def analyze_project(path: str, lines: Annotated[int, Field(ge=1, le=200)] = 20) -> list[Message]:
    """Look for the cause of a problem in the log and a source file."""
    refusal = MCPError(-32602, "The path must name a .py file in the project.")
    try:
        file = (ROOT / path).resolve()
        found = file == file.resolve() and file.is_relative_to(ROOT) and file.suffix == ".py" and file.is_file()
    except (OSError, ValueError, RuntimeError):  # Too long a name, a null character, a loop of links.
        raise refusal from None
    if not found:
        raise refusal
    log = ROOT / "app.log"
    recent = log.read_text(encoding="utf-8").splitlines()[-lines:] if log.is_file() else []
    return [
        Message("Read this log and this code. What went wrong, and which line would you change?"),
        attached("logs://recent", "text/plain", "\n".join(recent)),
        attached(file.as_uri(), "text/x-python", file.read_text(encoding="utf-8")),
    ]
### END SOLUTION


if __name__ == "__main__":
    mcp.run()
