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
    if not ctx.session.client_capabilities.roots:
        roots = [CONFIGURED]
    else:
        if ctx.request_context.protocol_version < MODERN:
            answer = await ctx.session.send_request(T.ListRootsRequest(), T.ListRootsResult)
        elif not ctx.input_responses:
            return T.InputRequiredResult(input_requests={"r": T.ListRootsRequest()})
        else:
            answer = ctx.input_responses["r"]
        roots = [Path(url2pathname(urlsplit(str(r.uri)).path)).resolve() for r in answer.roots]
    f = Path(path).resolve()
    for root in roots:
        if f.is_relative_to(root) and Path(path).is_file():
            return f.read_text(encoding="utf-8")
    raise ToolError(f"{path} is not a file in an open folder")


if __name__ == "__main__":
    mcp.run()
