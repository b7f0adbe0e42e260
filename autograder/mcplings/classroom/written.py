"""Finds the answers that a teacher marks by hand in a submitted notebook."""

from dataclasses import dataclass
from pathlib import Path

from mcplings.course.answers import MAX_ANSWER_BYTES, Cell, grading_of, read_cells, source_of
from mcplings.course.catalog import Lesson
from mcplings.course.regions import BEGIN, END

STUB = "YOUR ANSWER HERE"
"""What nbgrader leaves in such a cell."""


@dataclass(frozen=True)
class Written:
    text: str | None
    """None if the cell cannot be found, which is for the teacher to look into."""
    blank: bool = False


def is_written(cell: Cell) -> bool:
    return bool(grading_of(cell).get("grade") and grading_of(cell).get("solution"))


def written_answers(lesson: Lesson, notebook: Path | None) -> dict[str, Written]:
    questions = [index for index, cell in enumerate(lesson.cells) if is_written(cell)]
    cells = read_cells(notebook) if notebook and questions else []
    answers = {}
    for index in questions:
        question, found = lesson.cells[index], _find(lesson.cells, index, cells)
        text = None if found is None else source_of(found)[:MAX_ANSWER_BYTES]
        blank = text is not None and _words(text) in ([], _words(_given(question)))
        answers[grading_of(question)["grade_id"]] = Written(text, blank)
    return answers


def _find(source: list[Cell], index: int, cells: list[Cell]) -> Cell | None:
    """By nbgrader's id or, where an editor has stripped that, as the cell that follows the question."""
    name = grading_of(source[index])["grade_id"]
    marked = [cell for cell in cells if grading_of(cell).get("grade_id") == name]
    question = _words(source_of(source[index - 1]))
    following = [
        cell
        for before, cell in zip(cells, cells[1:], strict=False)
        if _words(source_of(before)) == question and cell.get("cell_type") == source[index]["cell_type"]
    ]
    return next(reversed(marked or following), None)


def _given(cell: Cell) -> str:
    """The cell's text outside its solution regions."""
    first, *regions = source_of(cell).split(BEGIN)
    return first + "".join(region.partition(END)[2] for region in regions) if regions else ""


def _words(text: str) -> list[str]:
    return text.replace(STUB, " ").split()
