"""The page that `mcplings start` opens."""

from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_output

from mcplings.notebook.html import bundle, render
from mcplings.notebook.trust import trust
from mcplings.progress.summary import summarize
from mcplings.workspace import Workspace, write_atomically

KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}


def dashboard_view(workspace: Workspace) -> dict[str, str]:
    summary = summarize(workspace.course, workspace.progress)
    return bundle(render("dashboard", summary=summary), f"{summary.score:g} of {summary.points:g} points")


def write_dashboard(workspace: Workspace) -> Path:
    output = new_output("display_data", dashboard_view(workspace))
    cell = new_code_cell("%load_ext mcplings\n%progress", outputs=[output])
    notebook = new_notebook(cells=[cell], metadata={"kernelspec": KERNEL})
    path = workspace.root / "dashboard.ipynb"
    write_atomically(path, nbformat.writes(notebook).encode())
    trust([path])
    return path
