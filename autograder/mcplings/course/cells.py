"""Writing a small notebook as plain JSON, since importing nbformat would be most of a command's time."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mcplings.base.files import write_atomically
from mcplings.course.answers import Cell

KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}


def markdown_cell(name: str, source: str) -> Cell:
    return {"cell_type": "markdown", "id": name, "metadata": {}, "source": source}


def code_cell(name: str, source: str, **grading: Any) -> Cell:
    not_run: Cell = {"outputs": [], "execution_count": None}
    metadata = {"nbgrader": grading} if grading else {}
    return {"cell_type": "code", "id": name, "metadata": metadata, "source": source, **not_run}


def write_notebook(path: Path, cells: Iterable[Cell]) -> None:
    notebook = {"cells": list(cells), "metadata": {"kernelspec": KERNEL}, "nbformat": 4, "nbformat_minor": 5}
    write_atomically(path, json.dumps(notebook, indent=1, ensure_ascii=False).encode())
