"""The page that `mcplings start` opens: a notebook whose first cell's stored output is the map of the course."""

import hashlib
import os
from pathlib import Path

import nbformat
from nbformat.sign import NotebookNotary
from nbformat.v4 import new_code_cell, new_notebook, new_output

from mcplings.base.errors import UsageError
from mcplings.base.files import keep_copy, write_atomically
from mcplings.course.answers import MAX_NOTEBOOK_BYTES, read_text
from mcplings.course.parts import routes_of
from mcplings.notebook.html import bundle, render
from mcplings.progress.summary import MARKS, summarize
from mcplings.workspace import Workspace

NAME = "dashboard.ipynb"
SOURCE = "%load_ext mcplings\n%progress"
KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}


def stamp_of(workspace: Workspace) -> str:
    """Tells the workspace from others and, after the dash, this moment's progress from earlier ones."""
    return f"{hashlib.sha256(os.fsencode(workspace.root)).hexdigest()[:12]}-{workspace.progress.size()}"


def dashboard_view(workspace: Workspace, folder: Path | None = None) -> dict[str, str]:
    """Its links work from a notebook in `folder`: by default, the current one."""
    stamp = stamp_of(workspace)  # First, so that an attempt which lands meanwhile makes the page ask again.
    summary = summarize(workspace.course, workspace.progress)
    top = Path(os.path.relpath(workspace.root, folder or Path.cwd())).as_posix()
    html = render(
        "dashboard",
        summary=summary,
        routes=routes_of(workspace.course),
        marks=MARKS,
        stamp=stamp,
        top="" if top == "." else f"{top}/",
    )
    return bundle(html, f"{summary.score:g} of {summary.points:g} points. Next: {summary.next_notebook or 'nothing'}")


def write_dashboard(workspace: Workspace) -> Path | None:
    """Fill in our cell, and leave every other as it is. If the notebook was unreadable, gives where it is kept."""
    path, kept = workspace.root / NAME, None
    outputs = [new_output("display_data", dashboard_view(workspace, workspace.root))]
    notebook = _read(path)
    if notebook is None:
        kept = keep_copy(path, path.with_stem(f"{path.stem} (damaged)")) if path.exists() else None
        notebook = new_notebook(metadata={"kernelspec": KERNEL})
    with NotebookNotary() as notary:
        was_trusted = notary.check_signature(notebook)
        ours = next(
            (cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip() == SOURCE), None
        )
        if ours is None:
            ours = new_code_cell(SOURCE, metadata={"jupyter": {"source_hidden": True}})
            notebook.cells.insert(0, ours)
        # Signing lets every output run its scripts, so we vouch only for what Jupyter already trusts, and our own.
        ours.outputs = []
        safe = was_trusted or notary.check_cells(notebook)
        ours.outputs = outputs
        write_atomically(path, nbformat.writes(notebook).encode())
        if safe:
            notary.sign(notebook)
    return kept


def _read(path: Path) -> nbformat.NotebookNode | None:
    try:
        notebook: nbformat.NotebookNode = nbformat.reads(read_text(path, MAX_NOTEBOOK_BYTES), as_version=4)
        nbformat.validate(notebook, relax_add_props=True)
    except (UsageError, ValueError, TypeError, AttributeError, KeyError, nbformat.ValidationError):
        return None
    return notebook
