"""An MCP server for the files under WORKSPACE_ROOT, and for shell commands run there."""

import os
import shutil
import signal
import subprocess
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Literal

import anyio
import click
import mcp_types as T
import psutil
from anyio.abc import ByteReceiveStream, Process
from fastmcp import Context, FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.tools import ToolResult
from gateway.call import Call, Refusal
from gateway.guardrails import commands, evidence, paths
from gateway.guardrails.confirmation import Confirmations, Host
from pydantic import BaseModel, Field

MAX_BYTES = 1_000_000
MAX_ENTRIES = 1000
APPROVAL_SECONDS = 300
# A command gets no credentials from this process.
INHERITED = ("PATH", "HOME", "USER", "LANG", "TMPDIR", "TEMP", "SYSTEMROOT", "USERPROFILE")
# Otherwise files written into the workspace could pose as a bare repository, whose config makes git run code.
GIT_SETTINGS = {
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "safe.bareRepository",
    "GIT_CONFIG_VALUE_0": "explicit",
}

FilePath = Annotated[str, Field(description="A path inside the workspace, such as notes/todo.txt")]


class Written(BaseModel):
    path: str
    bytes_written: int
    sha256: str
    diff: str


class Item(BaseModel):
    name: str
    kind: Literal["file", "folder", "link"]


class Listing(BaseModel):
    entries: list[Item]
    total: int


class Finished(BaseModel):
    exit_code: int
    stdout: str
    stderr: str


def build(root: Path, behind_gateway: bool = False, command_seconds: float = 120) -> FastMCP:
    mcp = FastMCP("files-terminal", mask_error_details=True, strict_input_validation=True)
    workspace = paths.Folder(root=root)
    confirmations = Confirmations(APPROVAL_SECONDS)

    def short(path: str) -> str:
        """The gateway sends full paths, and a message should not show where the workspace is."""
        return str(Path(path).relative_to(workspace.root)) if Path(path).is_relative_to(workspace.root) else path

    @mcp.tool(annotations={"readOnlyHint": True})
    def read_file(file_path: FilePath) -> str:
        """Read a UTF-8 text file of up to 1 MB from the workspace."""
        with explained(file_path := short(file_path)):
            path = paths.resolve(file_path, workspace)
            if not path.is_file():
                raise ToolError(f"{file_path!r} is not a file. Use list_directory to see what there is.")
            if (size := path.stat().st_size) > MAX_BYTES:
                raise ToolError(f"{file_path!r} is {size:,} bytes; the limit is {MAX_BYTES:,}. Try head or grep.")
            return path.read_text(encoding="utf-8-sig")

    @mcp.tool(annotations={"readOnlyHint": True})
    def list_directory(
        path: Annotated[str, Field(description="A folder inside the workspace")] = ".",
    ) -> Listing:
        """List a folder of the workspace: its first 1,000 entries by name, and how many it has."""
        with explained(path := short(path)):
            found = sorted(paths.resolve(path, workspace).iterdir())
            entries = [
                Item(
                    name=item.name,
                    kind="link" if item.is_symlink() else "folder" if item.is_dir() else "file",
                )
                for item in found[:MAX_ENTRIES]
            ]
            return Listing(entries=entries, total=len(found))

    @mcp.tool(annotations={"destructiveHint": True})
    def write_file(file_path: FilePath, content: Annotated[str, Field(description="The whole new text")]) -> Written:
        """Create or replace a UTF-8 text file in the workspace. Returns its hash and a diff."""
        with explained(file_path := short(file_path)):
            path, data = paths.resolve(file_path, workspace), content.encode()
            if len(data) > MAX_BYTES:
                raise ToolError(f"The content is {len(data):,} bytes; the limit is {MAX_BYTES:,}.")
            if path.exists() and not path.is_file():
                raise ToolError(f"{file_path!r} is not a file.")
            name = path.relative_to(workspace.root).as_posix()
            if path.exists() and path.stat().st_size > MAX_BYTES:
                diff = f"No diff: the old file was over {MAX_BYTES:,} bytes."
            else:
                old = path.read_bytes() if path.exists() else b""
                diff = evidence.diff(old.decode(errors="replace"), content, name)
            replace(path, data)
            if (on_disk := evidence.measure(path)) is None:
                raise ToolError(f"{file_path!r} was written, but could not be read back.")
            return Written(path=name, bytes_written=on_disk["bytes"], sha256=on_disk["sha256"], diff=diff)

    @mcp.tool(annotations={"destructiveHint": True}, output_schema=Finished.model_json_schema())
    async def run_terminal_command(
        command: Annotated[str, Field(description="A bash command line, such as: ls -la notes")], ctx: Context
    ) -> ToolResult | T.InputRequiredResult:
        """Run a bash command in the workspace. Commands that only look (ls, cat, grep, git status) run at
        once; dangerous ones are denied; the rest need a person's approval."""
        with explained("bash"):
            decision, reason = commands.classify(command, commands.Table(), workspace)
            if decision == "deny":
                raise ToolError(f"Denied: {reason}.")
            if decision == "ask" and not behind_gateway:
                request = ctx.request_context
                assert request is not None
                host = Host(
                    ctx.session,
                    request.protocol_version,
                    ctx.request_id,
                    ctx.request_state,
                    ctx.input_responses,
                )
                if question := await confirmations.ask(
                    Call("run_terminal_command", {"command": command}), reason, host
                ):
                    return question
            finished = await run(command, workspace.root, command_seconds)
            return ToolResult(structured_content=finished.model_dump(), is_error=finished.exit_code != 0)

    return mcp


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn an expected failure into a tool error that shows no path but the caller's own."""
    try:
        yield
    except Refusal as refusal:
        raise ToolError(str(refusal)) from None
    except UnicodeError:
        raise ToolError(f"{name!r}: the text is not UTF-8.") from None
    except OSError as error:
        raise ToolError(f"{name!r}: {error.strerror}.") from None


def replace(path: Path, data: bytes) -> None:
    """Write beside the file and swap, so that a crash or a full disk leaves the old text whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


async def run(command: str, folder: Path, seconds: float) -> Finished:
    if (bash := shutil.which("bash")) is None:
        raise ToolError("Commands need bash on the PATH. On Windows, Git for Windows has one.")
    env = {name: os.environ[name] for name in INHERITED if name in os.environ} | GIT_SETTINGS
    stdout, stderr = bytearray(), bytearray()

    async def collect(stream: ByteReceiveStream | None, into: bytearray) -> None:
        assert stream is not None
        async for chunk in stream:
            into += chunk
            if len(stdout) + len(stderr) > MAX_BYTES:
                limit.cancel()

    async with await anyio.open_process(
        [bash, "--norc", "-c", command], stdin=subprocess.DEVNULL, cwd=folder, env=env, start_new_session=True
    ) as process:
        try:
            with anyio.move_on_after(seconds) as limit:
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(collect, process.stdout, stdout)
                    tasks.start_soon(collect, process.stderr, stderr)
                    exit_code = await process.wait()
                    kill_group(process)  # A job left in the background would hold the pipes open.
        finally:
            kill_group(process)
    # None of the output is returned: a cut here, before any redaction, could leave half a secret.
    if len(stdout) + len(stderr) > MAX_BYTES:
        raise ToolError(f"The command printed more than {MAX_BYTES:,} bytes and was stopped. Narrow it down.")
    if limit.cancelled_caught:
        raise ToolError(f"The command ran for more than {seconds:g} s and was stopped.")
    return Finished(exit_code=exit_code, stdout=stdout.decode(errors="replace"), stderr=stderr.decode(errors="replace"))


def kill_group(process: Process) -> None:
    """Killing only the shell would leave its children running."""
    with suppress(ProcessLookupError, PermissionError, psutil.Error):
        if sys.platform != "win32":
            os.killpg(process.pid, signal.SIGKILL)
        elif process.returncode is None:
            shell = psutil.Process(process.pid)
            for member in [*shell.children(recursive=True), shell]:
                member.kill()


@click.command()
@click.option("--behind-gateway", is_flag=True, help="The gateway asks for approval, so do not ask again.")
def main(behind_gateway: bool) -> None:
    """Serve the files under WORKSPACE_ROOT (by default the current folder) over stdio."""
    root = Path(os.environ.get("WORKSPACE_ROOT") or ".").resolve()
    if not root.is_dir():
        raise click.UsageError(f"WORKSPACE_ROOT is not a folder: {root}")
    # Desktop hosts start servers in the home folder or above it, which nobody means to share.
    if not os.environ.get("WORKSPACE_ROOT") and Path.home().resolve().is_relative_to(root):
        raise click.UsageError("Set WORKSPACE_ROOT to the folder that the tools may use.")
    build(root, behind_gateway).run(show_banner=False, log_level="WARNING")


if __name__ == "__main__":
    main()
