"""An MCP server for the files under WORKSPACE_ROOT, and for shell commands run there."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import _text_files as text_files
import anyio.to_thread
import click
import mcp_types as T
from _terminal import Finished, run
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


def build(root: Path, behind_gateway: bool = False, command_seconds: float = 120) -> FastMCP:
    mcp = FastMCP("files-terminal", mask_error_details=True, strict_input_validation=True)
    workspace = paths.Folder(root=root)
    confirmations = Confirmations(APPROVAL_SECONDS)
    # Behind the gateway only the denials matter here, and with nothing allowed, git is not consulted twice.
    table = commands.Table(allow=[]) if behind_gateway else commands.Table()
    writing = threading.Lock()  # Of two edits at once, the second must start from the first one's result.

    def short(path: str) -> str:
        """The gateway sends full paths, and a message should not show where the workspace is."""
        return str(Path(path).relative_to(workspace.root)) if Path(path).is_relative_to(workspace.root) else path

    def load(file_path: str) -> tuple[Path, str]:
        path = paths.resolve(file_path, workspace)
        if not path.is_file():
            raise ToolError(f"{file_path!r} is not a file. Use list_directory to see what there is.")
        if (size := path.stat().st_size) > MAX_BYTES:
            raise ToolError(f"{file_path!r} is {size:,} bytes; the limit is {MAX_BYTES:,}. Try head or grep.")
        return path, path.read_bytes().decode()

    def save(path: Path, old: str | None, new: str) -> Written:
        name = path.relative_to(workspace.root).as_posix()
        if len(data := new.encode()) > MAX_BYTES:
            raise ToolError(f"The content is {len(data):,} bytes; the limit is {MAX_BYTES:,}.")
        diff = f"No diff: the old file was over {MAX_BYTES:,} bytes." if old is None else evidence.diff(old, new, name)
        text_files.replace(path, data)
        if (on_disk := evidence.measure(path)) is None:
            raise ToolError(f"{name!r} was written, but could not be read back.")
        return Written(path=name, bytes_written=on_disk["bytes"], sha256=on_disk["sha256"], diff=diff)

    @mcp.tool(annotations={"readOnlyHint": True})
    def read_file(
        file_path: FilePath,
        start_line: Annotated[int, Field(ge=1, description="The first line to read")] = 1,
        end_line: Annotated[int | None, Field(ge=1, description="The last line to read")] = None,
    ) -> str:
        """Read a UTF-8 text file of up to 1 MB from the workspace. If it comes back truncated, read fewer lines."""
        with explained(file_path := short(file_path)):
            return text_files.excerpt(text_files.plain(load(file_path)[1]), start_line, end_line)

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
        with explained(file_path := short(file_path)), writing:
            path = paths.resolve(file_path, workspace)
            if not path.exists():
                return save(path, "", content)
            if not path.is_file():
                raise ToolError(f"{file_path!r} is not a file.")
            if path.stat().st_size > MAX_BYTES:
                return save(path, None, content)
            old = (stored := path.read_bytes()).decode(errors="replace")
            if old.encode() == stored:
                return save(path, old, text_files.in_the_style_of(old, content))
            if "\ufffd" in content:
                raise ToolError(f"{file_path!r} is not UTF-8, and the content has lost its letters. Convert it first.")
            return save(path, old, content)

    @mcp.tool(annotations={"destructiveHint": True})
    def edit_file(
        file_path: FilePath,
        old_text: Annotated[str, Field(min_length=1, description="Text that is in the file exactly once")],
        new_text: Annotated[str, Field(description="What to put in its place")],
    ) -> Written:
        """Change one part of a text file in the workspace, and leave the rest as it is. Returns its hash and a diff."""
        with explained(file_path := short(file_path)), writing:
            path, old = load(file_path)
            return save(path, old, text_files.edited(old, old_text, new_text))

    @mcp.tool(annotations={"destructiveHint": True}, output_schema=Finished.model_json_schema())
    async def run_terminal_command(
        command: Annotated[str, Field(description="A bash command line, such as: ls -la notes")], ctx: Context
    ) -> ToolResult | T.InputRequiredResult:
        """Run a bash command in the workspace. Commands that only look (ls, cat, grep, git status) run at
        once; dangerous ones are denied; the rest need a person's approval."""
        with explained("bash"):
            decision, reason = await anyio.to_thread.run_sync(commands.classify, command, table, workspace)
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
