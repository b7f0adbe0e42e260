import os
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import mcp_types as T
from fastmcp import Context, FastMCP
from fastmcp.exceptions import ToolError

MODERN = "2026-07-28"
CONFIGURED = Path(os.environ.get("WORKSPACE_ROOT", ".")).resolve()

mcp = FastMCP("files")


@mcp.tool
async def read_file(path: str, ctx: Context) -> str | T.InputRequiredResult:
    """Read a text file, given its absolute path, from the folders that the host has open."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    if ctx.session.client_capabilities.roots is None:
        folders = [CONFIGURED]
    else:
        if ctx.request_context.protocol_version < MODERN:
            answer = await ctx.session.send_request(T.ListRootsRequest(), T.ListRootsResult)
        elif ctx.input_responses:
            answer = ctx.input_responses["roots"]
        else:
            return T.InputRequiredResult(input_requests={"roots": T.ListRootsRequest()})
        folders = [Path(url2pathname(urlsplit(str(root.uri)).path)).resolve() for root in answer.roots]

    file = Path(path).resolve()
    if file != file.resolve() or not any(file.is_relative_to(folder) for folder in folders):
        raise ToolError("That path is outside the open folders.")
    if not file.is_file():
        raise ToolError("There is no file at that path.")
    return file.read_text(encoding="utf-8")
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
