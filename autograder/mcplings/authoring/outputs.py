"""Runs a notebook, and tells an output that has changed from one that differs on every run."""

import json
import re
import sys
import tempfile
from copy import deepcopy
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from traitlets.config import Config

from mcplings.base.errors import UsageError
from mcplings.course.catalog import KIT
from mcplings.workspace import Workspace

WIDGET = "application/vnd.jupyter.widget-view+json"
CELL_SECONDS = 300
CHANGING = {
    "a free port": r"(?<=127\.0\.0\.1:)\d+|(?<=localhost:)\d+",
    "a duration": r"\b\d+\.\d+ (s|seconds)\b|\b\d+(\.\d+)? ms\b",
    "a random id": r"\b[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\b|(?<='jti': ')\w+",
    "the time": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[.\d]*Z",
    "a timestamp, or Python's hash": r"-?\b\d{10,20}\b",
    "a forecast's date, but not a protocol version": r"date\W{1,5}\d{4}-\d\d-\d\d",
    "the size of a picture": r"\d+(?=, b'\\x89PNG| characters .*'iVBORw0KGgo)|(?<=image/png, )[\d,]+(?= bytes)",
    "a picture in base64": r"(?<=iVBORw0KGgo)[\w+/=]+",
    "a library's version": r"(?<![\d.])\d+\.\d+\.\d+(?![.\d])|(?<=errors\.pydantic\.dev/)[\d.]+",
}
VARIES = "varies"
"""The tag of a cell whose output depends on the machine, or on its speed. It need only have one."""


def kernel_config(sockets: Path) -> Config:
    """Jupyter chooses a kernel's ports a second before it binds them, and another program can take one meanwhile.

    So use Unix sockets in this folder, where there are such."""
    transport = {} if sys.platform == "win32" else {"transport": "ipc", "ip": str(sockets / "kernel")}
    return Config({"KernelManager": {"transport_encryption": "auto", **transport}})


def execute(
    notebook: NotebookNode, place: str, allow: tuple[str, ...] = (), within: Path | None = None
) -> NotebookNode:
    """A copy that was run from top to bottom, as if it stood at `place` in a new workspace. One that is
    `within` a class's folder has that class's exercises and quizzes."""
    notebook = deepcopy(notebook)
    with tempfile.TemporaryDirectory(dir=within) as root, tempfile.TemporaryDirectory() as sockets:
        Workspace.create(Path(root)).update()
        folder = (Path(root) / place).parent
        folder.mkdir(parents=True, exist_ok=True)
        client = NotebookClient(
            notebook,
            timeout=CELL_SECONDS,
            startup_timeout=CELL_SECONDS,
            allow_error_names=list(allow),
            record_timing=False,
            coalesce_streams=True,
            config=kernel_config(Path(sockets)),
        )
        try:
            client.execute(cwd=str(folder))
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            raise UsageError(f"{place} does not run. {error}") from None
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [_to_store(output, root) for output in cell.outputs]
    return notebook


def stale_cells(stored: NotebookNode, run: NotebookNode) -> list[int]:
    """The places of the cells whose stored outputs are not what the run gave."""
    pairs = zip(stored.cells, run.cells, strict=True)
    return [place for place, (old, new) in enumerate(pairs) if masked(old) != masked(new)]


def masked(cell: NotebookNode) -> str:
    """What a cell shows, without the parts that differ from run to run. A picture's pixels depend on the fonts."""
    if VARIES in cell.metadata.get("tags", []):
        return "…" if cell.get("outputs") else ""
    shown = []
    for output in cell.get("outputs", []):
        data = output.get("data") or {output.get("name", "error"): output.get("text", output.get("evalue"))}
        shown += [f"{kind}: {'' if kind.startswith('image/') else value}" for kind, value in sorted(data.items())]
    return re.sub("|".join(CHANGING.values()), "…", "\n".join(shown))


def _to_store(output: NotebookNode, workspace: str) -> NotebookNode:
    output.get("data", {}).pop(WIDGET, None)  # A widget dies with its kernel; its static form stays.
    text = json.dumps(output, ensure_ascii=False)
    for folder in sorted([workspace, sys.prefix, sys.base_prefix, str(KIT)], key=len, reverse=True):
        text = text.replace(json.dumps(folder, ensure_ascii=False)[1:-1], "…")
    text = re.sub(re.escape(tempfile.gettempdir()) + r"/(mcplings-|tmp)\w+", "…", text)
    stored: NotebookNode = nbformat.from_dict(json.loads(text))
    return stored
