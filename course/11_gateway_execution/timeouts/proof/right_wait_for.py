"""asyncio.wait_for, and a script that is polled and always cleared up."""

import asyncio
import json
import os
import sys
import tempfile
from subprocess import DEVNULL

import psutil
from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware


def limit(tool):
    return json.loads(os.environ["TOOL_TIMEOUTS"]).get(tool, float(os.environ["UPSTREAM_TIMEOUT"]))


class Clock(Middleware):
    async def on_call_tool(self, context, call_next):
        try:
            return await asyncio.wait_for(call_next(context), limit(context.message.name))
        except TimeoutError:
            raise ToolError("Too slow.") from None


proxy = create_proxy(os.environ["BACKEND_URL"], middleware=[Clock()])


@proxy.tool
async def run_tests() -> str:
    with tempfile.TemporaryFile() as log:
        script = psutil.Popen([sys.executable, "tests.py"], cwd=os.environ["WORKSPACE_ROOT"], stdin=DEVNULL, stdout=log)
        try:
            while script.poll() is None:
                await asyncio.sleep(0.01)
        finally:
            if script.poll() is None:
                for process in [*script.children(recursive=True), script]:
                    process.kill()
        log.seek(0)
        return json.dumps({"exit_code": script.returncode, "output": log.read().decode()})


proxy.run()
