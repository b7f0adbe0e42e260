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

from mcplings.base.errors import UsageError
from mcplings.course.catalog import KIT
from mcplings.workspace import Workspace

WIDGET = "application/vnd.jupyter.widget-view+json"
CELL_SECONDS = 300
CHANGING = [
    r"(?<=127\.0\.0\.1:)\d+|(?<=localhost:)\d+",  # A free port.
    r"\d+(\.\d+)? ?(ms|s|seconds)\b",
]


def execute(notebook: NotebookNode, place: str, allow: tuple[str, ...] = ()) -> NotebookNode:
    """A copy that was run from top to bottom, as if it stood at `place` in a new workspace."""
    notebook = deepcopy(notebook)
    with tempfile.TemporaryDirectory() as root:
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
        )
        try:
            client.execute(cwd=str(folder))
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            raise UsageError(f"{place} does not run. {error}") from None
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [_to_store(output) for output in cell.outputs]
    return notebook


def stale_cells(stored: NotebookNode, run: NotebookNode) -> list[int]:
    """The places of the cells whose stored outputs are not what the run gave."""
    pairs = zip(stored.cells, run.cells, strict=True)
    return [place for place, (old, new) in enumerate(pairs) if masked(old) != masked(new)]


def masked(cell: NotebookNode) -> str:
    """What a cell shows, without the parts that differ from run to run."""
    shown = []
    for output in cell.get("outputs", []):
        data = output.get("data") or {output.get("name", "error"): output.get("text", output.get("evalue"))}
        shown += [f"{kind}: {'' if kind.startswith('image/') else value}" for kind, value in sorted(data.items())]
    return re.sub("|".join(CHANGING), "…", "\n".join(shown))


def _to_store(output: NotebookNode) -> NotebookNode:
    output.get("data", {}).pop(WIDGET, None)  # A widget dies with its kernel; its static form stays.
    text = json.dumps(output, ensure_ascii=False)
    for folder in (sys.prefix, sys.base_prefix, str(KIT)):
        text = text.replace(folder, "…")
    text = re.sub(re.escape(tempfile.gettempdir()) + r"/(mcplings-|tmp)\w+", "…", text)
    stored: NotebookNode = nbformat.from_dict(json.loads(text))
    return stored
