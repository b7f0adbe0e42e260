"""What JupyterLab does to a notebook on its way to the disk."""

from typing import Any

WIDGET = "application/vnd.jupyter.widget-view+json"
WAITING = "mcplings_waiting"
"""In an output's metadata: a running cell waits for its buttons, which must still be there after a reload."""


def keep_static_forms(model: dict[str, Any], **_: object) -> None:
    """A widget dies with its kernel, and a saved one would show "model not found" in place of its static form."""
    notebook = model.get("content")
    if model.get("type") != "notebook" or not notebook or "widgets" in notebook.get("metadata", {}):
        return  # JupyterLab can draw the widgets of a notebook that was saved with their state.
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            if not output.get("metadata", {}).get(WAITING):
                output.get("data", {}).pop(WIDGET, None)
