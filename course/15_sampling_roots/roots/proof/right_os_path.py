import os
from urllib.request import url2pathname

from fastmcp import Context, FastMCP
from mcp_types import InputRequiredResult, ListRootsRequest

app = FastMCP("mine", mask_error_details=True)


def load(path, folders):
    real = os.path.realpath(path, strict=True)
    if not real.startswith(tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)):
        raise PermissionError(path)
    with open(real, "rb") as file:
        return file.read().decode()


@app.tool
async def read_file(path: str, ctx: Context):
    """Read a file."""
    if not ctx.session.client_capabilities.roots:
        return load(path, [os.environ["WORKSPACE_ROOT"]])
    if ctx.session.protocol_version == "2026-07-28" and ctx.request_state is None:
        return InputRequiredResult(input_requests={"where": ListRootsRequest()}, request_state="asked")
    listed = ctx.input_responses["where"] if ctx.request_state else await ctx.session.list_roots()
    return load(path, [url2pathname(root.uri.path) for root in listed.roots])


app.run()
