"""Run one bash command for files_terminal.py, and leave none of its processes behind."""

import shutil
import subprocess
from pathlib import Path

import anyio
from anyio.abc import ByteReceiveStream
from fastmcp.exceptions import ToolError
from gateway.guardrails import shell
from gateway.processes import Job
from pydantic import BaseModel

MAX_BYTES = 1_000_000


class Finished(BaseModel):
    exit_code: int
    stdout: str
    stderr: str


async def run(command: str, folder: Path, seconds: float) -> Finished:
    if (bash := shutil.which("bash")) is None:
        raise ToolError("Commands need bash on the PATH. On Windows, Git for Windows has one.")
    job, stdout, stderr = Job(), bytearray(), bytearray()
    exit_code: int | None = None
    env = shell.environment() | job.environment

    async def collect(stream: ByteReceiveStream | None, into: bytearray) -> None:
        assert stream is not None
        async for chunk in stream:
            into += chunk
            if len(stdout) + len(stderr) > MAX_BYTES:
                limit.cancel()

    async with await anyio.open_process(
        [bash, "--norc", "-c", command], stdin=subprocess.DEVNULL, cwd=folder, env=env, start_new_session=True
    ) as process:
        with anyio.move_on_after(seconds) as limit:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(collect, process.stdout, stdout)
                tasks.start_soon(collect, process.stderr, stderr)
                try:
                    # Not process.wait(), which may wait for the pipes, and a background job holds those open.
                    while (exit_code := process.returncode) is None:
                        await anyio.sleep(0.005)
                finally:
                    job.kill(session=process.pid)
    # None of the output is returned: a cut here, before any redaction, could leave half a secret.
    if len(stdout) + len(stderr) > MAX_BYTES:
        raise ToolError(f"The command printed more than {MAX_BYTES:,} bytes and was stopped. Narrow it down.")
    if limit.cancelled_caught or exit_code is None:
        raise ToolError(f"The command ran for more than {seconds:g} s and was stopped.")
    return Finished(exit_code=exit_code, stdout=stdout.decode(errors="replace"), stderr=stderr.decode(errors="replace"))
