"""A notebook's cells: as jupytext's Markdown, and as a notebook that changes as little as it can between builds."""

import difflib
import hashlib
import itertools
import json
import re
from collections.abc import Iterable, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import jupytext
import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_notebook

from mcplings.base.errors import UsageError
from mcplings.base.files import read_bytes, write_atomically
from mcplings.course.answers import MAX_NOTEBOOK_BYTES, grading_of, read_text
from mcplings.course.catalog import MAX_MANIFEST_BYTES

KERNEL = {
    "kernelspec": {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"},
    "language_info": {"name": "python"},
}
IN_TEXT = ("nbgrader", "tags")
"""The metadata of a cell that its text holds. The rest stays in the notebook, as pasted pictures do."""
MARKDOWN = {"notebook_metadata_filter": "-all", "cell_metadata_filter": ",".join(IN_TEXT), "main_language": "python"}
OTHER_LANGUAGE = re.compile(r"(?<=```)(?=[ \t]*(?!python\b)\w)")
SHIELD = "\uffff"
"""jupytext takes a ```sh fence for a `%%sh` cell, which would then be run. This hides the language's name from it."""


def from_markdown(text: str) -> list[NotebookNode]:
    header = f"---\njupyter:\n  {json.dumps(KERNEL)}\n---\n\n"  # Or jupytext would guess which fences are cells.
    cells = jupytext.reads(header + OTHER_LANGUAGE.sub(SHIELD, text), fmt="md").cells
    for cell in cells:
        cell.source = cell.source.replace(SHIELD, "")
    return written(cells)


def to_markdown(cells: Iterable[NotebookNode]) -> str:
    bare = [nbformat.from_dict(content(cell)) for cell in cells]
    for cell in bare:
        cell.source = SHIELD * cell.source.startswith("%%") + OTHER_LANGUAGE.sub(SHIELD, cell.source)
    notebook = NotebookNode(cells=bare, metadata=KERNEL | {"jupytext": MARKDOWN}, nbformat=4, nbformat_minor=4)
    return str(jupytext.writes(notebook, fmt="md")).replace(SHIELD, "")


def read_markdown(path: Path) -> list[NotebookNode]:
    return from_markdown(read_text(path, MAX_MANIFEST_BYTES))


def read_notebook(path: Path) -> NotebookNode:
    """An empty one if there is no such file."""
    if not path.exists():
        return new_notebook(metadata=deepcopy(KERNEL))
    try:
        notebook: NotebookNode = nbformat.reads(read_text(path, MAX_NOTEBOOK_BYTES), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise UsageError(f"{path} is not a notebook: {error}") from None
    return notebook


def write_notebook(path: Path, notebook: NotebookNode) -> list[Path]:
    notebook.nbformat_minor = max(notebook.nbformat_minor, 5)  # The first with cell ids.
    return write_if_changed(path, nbformat.writes(notebook) + "\n")


def write_if_changed(path: Path, text: str) -> list[Path]:
    """Gives the path if it wrote."""
    if path.exists() and read_bytes(path) == text.encode():
        return []
    write_atomically(path, text.encode())
    return [path]


def written(cells: Iterable[NotebookNode]) -> list[NotebookNode]:
    """Without the blank cells that JupyterLab leaves about."""
    return [cell for cell in cells if cell.source.strip() or grading_of(cell)]


def content(cell: NotebookNode) -> dict[str, Any]:
    """What an author wrote in a cell."""
    metadata = {key: cell.metadata[key] for key in IN_TEXT if cell.metadata.get(key)}
    return {"cell_type": cell.cell_type, "source": cell.source.rstrip().lstrip("\n"), "metadata": metadata}


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def inherit(cells: Sequence[NotebookNode], stored: Sequence[NotebookNode]) -> list[NotebookNode]:
    """Each cell keeps the id and the pictures of the stored cell that it is, or is an edit of. Code that is the same
    keeps its outputs."""
    earlier, taken, built = _match(cells, stored), {cell.get("id") for cell in stored}, []
    for place, cell in enumerate(cells):
        new = deepcopy(earlier.get(place, cell))
        kept = {key: value for key, value in new.metadata.items() if key not in IN_TEXT}
        if place not in earlier or content(new) != content(cell):
            if "outputs" in new and content(new)["source"] != content(cell)["source"]:
                new.outputs = []
            new.update(content(cell))
            new.metadata.update(kept)
        if place not in earlier or "id" not in new:
            ids = (digest([new.source, repeat])[:8] for repeat in itertools.count())
            new.id = next(name for name in ids if name not in taken)
            taken.add(new.id)
        built.append(new)
    return built


def _match(cells: Sequence[NotebookNode], stored: Sequence[NotebookNode]) -> dict[int, NotebookNode]:
    """Cells with the same text pair up first, wherever they have moved, and then those that are most alike."""
    free, found = dict(enumerate(stored)), {}
    for place, cell in enumerate(cells):
        same = next((number for number, old in free.items() if content(old) == content(cell)), None)
        if same is not None:
            found[place] = free.pop(same)
    pairs = [
        (difflib.SequenceMatcher(a=old.source.split(), b=cell.source.split(), autojunk=False).ratio(), place, number)
        for place, cell in enumerate(cells)
        for number, old in free.items()
        if place not in found and old.cell_type == cell.cell_type
    ]
    for _, place, number in sorted(pairs, key=lambda pair: -pair[0]):
        if place not in found and number in free:
            found[place] = free.pop(number)
    return found
