import asyncio
import json
import os
import signal
import sys
import uuid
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


class Job:
    """A program and all that it starts. Start the program with **job.options, which marks them."""

    def __init__(self):
        self.mark = f"JOB_{uuid.uuid4().hex.upper()}"
        self.options = {"env": os.environ | {self.mark: "1"}, "start_new_session": True}

    def kill(self, pid):
        """Kill every process that has the mark, with its children, and the process group of the program `pid`."""
        for process in psutil.process_iter():
            with suppress(psutil.Error):  # It is another user's, or has just ended by itself.
                if self.mark in process.environ():
                    for member in [process, *process.children(recursive=True)]:
                        with suppress(psutil.Error):
                            member.kill()
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)


@gateway.tool
async def run_tests() -> dict:
    """Run the workspace's tests.py, and get its exit code and output."""
    options = {"cwd": os.environ["WORKSPACE_ROOT"], "stdin": DEVNULL, "stdout": PIPE, "stderr": STDOUT}
    ### BEGIN SOLUTION
    #> script = await asyncio.create_subprocess_exec(sys.executable, "tests.py", **options)
    #> output, _ = await script.communicate()  # A cancellation raises asyncio.CancelledError here.
    job = Job()
    script = await asyncio.create_subprocess_exec(sys.executable, "tests.py", **options, **job.options)
    try:
        output, _ = await script.communicate()
    except asyncio.CancelledError:
        job.kill(script.pid)
        raise
    ### END SOLUTION
    return {"exit_code": script.returncode, "output": output.decode(errors="replace")}


gateway.add_middleware(Deadline())

if __name__ == "__main__":
    gateway.run()
