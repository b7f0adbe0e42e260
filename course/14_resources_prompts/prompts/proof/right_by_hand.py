import os
from collections import deque
from pathlib import Path

from fastmcp import FastMCP
from fastmcp.exceptions import ValidationError
from fastmcp.prompts import Message, PromptResult
from mcp_types import EmbeddedResource

BASE = os.path.realpath(os.environ["WORKSPACE_ROOT"])
app = FastMCP("mine", mask_error_details=True)


@app.prompt("analyze-project", description="Find the bug")
async def analyze(path: str, lines: str = "20", focus: str = "errors") -> PromptResult:
    if not lines.isdecimal() or int(lines) not in range(1, 201):
        raise ValidationError(f"{lines} is not from 1 to 200")
    if "\0" in path:
        raise ValidationError("A path holds no null character")
    real = os.path.realpath(os.path.join(BASE, path))
    if not real.startswith(BASE + os.sep) or not real.endswith(".py") or not os.path.isfile(os.path.join(BASE, path)):
        raise ValidationError(f"{path} is not one of the project's Python files")
    try:
        with open(os.path.join(BASE, "app.log"), encoding="utf-8") as log:
            tail = "".join(deque(log, int(lines)))
    except FileNotFoundError:
        tail = ""
    papers = [
        {"uri": "logs://recent", "mimeType": "text/plain", "text": tail},
        {"uri": Path(real).as_uri(), "mimeType": "text/x-python", "text": Path(real).read_bytes().decode()},
    ]
    embedded = [Message(EmbeddedResource(resource=paper), role="user") for paper in papers]
    return PromptResult([Message(f"Look for {focus} in {path}."), *embedded])


app.run()
