"""anyio's cancel scopes, and a process group."""

import json
import os
import signal
import subprocess
import sys

import anyio
from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware


def limit(tool):
    return json.loads(os.environ["TOOL_TIMEOUTS"]).get(tool, float(os.environ["UPSTREAM_TIMEOUT"]))


class Clock(Middleware):
    async def on_call_tool(self, context, call_next):
        with anyio.move_on_after(limit(context.message.name)):
            return await call_next(context)
        raise ToolError("Out of time.")


proxy = create_proxy(os.environ["BACKEND_URL"], middleware=[Clock()])


@proxy.tool
async def run_tests() -> dict:
    command, folder = [sys.executable, "tests.py"], os.environ["WORKSPACE_ROOT"]
    script = await anyio.open_process(command, cwd=folder, stderr=subprocess.STDOUT, start_new_session=True)
    try:
        output = b"".join([chunk async for chunk in script.stdout])
        return {"exit_code": await script.wait(), "output": output.decode()}
    except BaseException:
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(script.pid)], capture_output=True)
        else:
            os.killpg(script.pid, signal.SIGKILL)
        raise


proxy.run()
