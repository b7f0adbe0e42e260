"""Reading an answer out of a Python file, a folder or a notebook. No cell is ever run."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mcplings.base.errors import UsageError
from mcplings.course.folders import MAX_ANSWER_BYTES, named_folder, pack_folder

MAX_NOTEBOOK_BYTES = 200_000_000
# Comments above the magic stop it in a kernel, but the program below is still the learner's answer.
MAGIC = re.compile(r"\A(?:[ \t]*(?:#.*)?\n)*[ \t]*%%exercise[ \t]+(\S+).*\n?")

FILES = "mcplings_files"
"""A cell that names a folder keeps its files here, in the metadata of an output: only notebooks are handed in."""

Cell = Mapping[str, Any]


def read_answer(path: Path, exercise_id: str) -> str:
    if path.is_dir():
        return pack_folder(path)
    if path.suffix.lower() != ".ipynb":
        return read_text(path, MAX_ANSWER_BYTES)
    found = answers_in(read_cells(path)).get(exercise_id)
    if not found:
        raise UsageError(f"{path} has no cell that starts with %%exercise {exercise_id}.")
    return found[-1]


def read_text(path: Path, limit: int) -> str:
    try:
        if path.stat().st_size > limit:
            raise UsageError(f"{path} is over the limit of {limit:,} bytes.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None


def read_cells(path: Path) -> list[Cell]:
    """Plain JSON, since nbformat would refuse a notebook over a flaw that has no bearing on its answers."""
    try:
        notebook = json.loads(read_text(path, MAX_NOTEBOOK_BYTES))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not a notebook: its JSON is broken ({error}).") from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise UsageError(f"{path} is not a notebook: it has no list of cells.")
    return [cell for cell in cells if isinstance(cell, dict)]


def source_of(cell: Cell) -> str:
    source = cell.get("source") or ""
    return ("".join(map(str, source)) if isinstance(source, list) else str(source)).replace("\r\n", "\n")


def grading_of(cell: Cell) -> Mapping[str, Any]:
    """The cell's nbgrader metadata, if it has any."""
    metadata = cell.get("metadata")
    grading = metadata.get("nbgrader") if isinstance(metadata, dict) else None
    return grading if isinstance(grading, dict) else {}


def answers_in(cells: Iterable[Cell]) -> dict[str, list[str]]:
    """Every answer to each exercise, in the notebook's order. The last is the one that counts."""
    answers: dict[str, list[str]] = {}
    for cell in cells:
        source, grading = source_of(cell), grading_of(cell)
        if magic := MAGIC.match(source):
            answers.setdefault(magic[1], []).append(_with_files(cell, as_file(source[magic.end() :])))
        elif grading.get("solution") and not grading.get("grade"):  # An answer cell that lost its first line.
            answers.setdefault(str(grading.get("grade_id")), []).append(_with_files(cell, as_file(source)))
    return answers


def _with_files(cell: Cell, answer: str) -> str:
    outputs = cell.get("outputs")
    for output in outputs if isinstance(outputs, list) and named_folder(answer) else []:
        metadata = output.get("metadata") if isinstance(output, dict) else None
        if isinstance(metadata, dict) and isinstance(metadata.get(FILES), str):
            return as_file(metadata[FILES])
    return answer


def as_file(source: str) -> str:
    return source.rstrip() + "\n"
