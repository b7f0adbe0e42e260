import asyncio
import json
import os
import sys
from contextlib import suppress
from subprocess import DEVNULL, PIPE, STDOUT

import psutil
from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware

TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))
TOOL_TIMEOUTS = json.loads(os.environ.get("TOOL_TIMEOUTS", "{}"))  # Such as {"list_directory": 2}

gateway = create_proxy(os.environ["BACKEND_URL"])


class Deadline(Middleware):
    async def on_call_tool(self, context, call_next):
        ### BEGIN SOLUTION
        #> return await call_next(context)
        seconds = TOOL_TIMEOUTS.get(context.message.name, TIMEOUT)
        try:
            async with asyncio.timeout(seconds):
                return await call_next(context)
        except TimeoutError:
            raise ToolError(f"No answer within {seconds:g} s. Check what was done before you try again.") from None
        ### END SOLUTION


def kill(process):
    """Kill a psutil.Process, unless it has just ended by itself."""
    with suppress(psutil.NoSuchProcess):
        process.kill()


@gateway.tool
async def run_tests() -> dict:
    """Run the workspace's tests.py, and get its exit code and output."""
    script = await asyncio.create_subprocess_exec(
        sys.executable, "tests.py", cwd=os.environ["WORKSPACE_ROOT"], stdin=DEVNULL, stdout=PIPE, stderr=STDOUT
    )
    ### BEGIN SOLUTION
    #> output, _ = await script.communicate()  # A cancellation raises asyncio.CancelledError here.
    try:
        output, _ = await script.communicate()
    except asyncio.CancelledError:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(script.pid)
            for process in [parent, *parent.children(recursive=True)]:
                kill(process)
        raise
    ### END SOLUTION
    return {"exit_code": script.returncode, "output": output.decode(errors="replace")}


gateway.add_middleware(Deadline())

if __name__ == "__main__":
    gateway.run()
