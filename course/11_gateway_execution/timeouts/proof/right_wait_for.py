"""asyncio.wait_for, and a script that is polled and always cleared up by an environment variable."""

import asyncio
import json
import os
import sys
import tempfile
import uuid
from contextlib import suppress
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
        mark = f"RUN_{uuid.uuid4().hex.upper()}"
        folder, env = os.environ["WORKSPACE_ROOT"], {**os.environ, mark: "yes"}
        script = psutil.Popen([sys.executable, "tests.py"], cwd=folder, env=env, stdin=DEVNULL, stdout=log)
        try:
            while script.poll() is None:
                await asyncio.sleep(0.01)
        finally:
            for process in psutil.process_iter():
                with suppress(psutil.Error):
                    if mark in process.environ():
                        process.kill()
        log.seek(0)
        return json.dumps({"exit_code": script.returncode, "output": log.read().decode()})


proxy.run()
