"""Finds the answers that a teacher marks by hand in a submitted notebook, wherever the student typed them."""

import functools
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from mcplings.course.answers import MAGIC, MAX_ANSWER_BYTES, Cell, grading_of, read_cells, source_of
from mcplings.course.catalog import Lesson
from mcplings.course.regions import BEGIN, END
from mcplings.course.released import NOTE_ID

STUB = "YOUR ANSWER HERE"
"""What nbgrader leaves in such a cell."""
ELSEWHERE = "[The answer's cell is empty. This was written elsewhere in the notebook:]"


@dataclass(frozen=True)
class Written:
    text: str | None
    """None if the cell cannot be found, which is for the teacher to look into."""
    blank: bool = False


def is_written(cell: Cell) -> bool:
    return bool(grading_of(cell).get("grade") and grading_of(cell).get("solution"))


def question_of(lesson: Lesson, name: str) -> str:
    """The Markdown before the cell with this grade id, as students have it. A task's cell holds its own text."""
    cells = _handout(lesson) or lesson.cells
    for before, cell in zip([{}, *cells], cells, strict=False):
        if grading_of(cell).get("grade_id") == name:
            asks = cell if grading_of(cell).get("task") else before
            return source_of(asks) if asks.get("cell_type") == "markdown" and not is_written(asks) else ""
    return ""


def written_answers(lesson: Lesson, notebook: Path | None) -> dict[str, Written]:
    questions = [index for index, cell in enumerate(lesson.cells) if is_written(cell)]
    cells = read_cells(notebook) if notebook and questions else []
    added = _added(lesson, cells) if questions else set()
    places = {index: _places(lesson.cells, index, cells, added) for index in questions}
    unclaimed = sorted(added.difference(*places.values()))
    elsewhere = [source_of(cells[place]) for place in unclaimed if cells[place].get("cell_type") != "code"]

    answers = {}
    for index in questions:
        question, found = lesson.cells[index], [source_of(cells[place]) for place in places[index]]
        typed = [text for text in found if _words(text) not in ("", _words(_given(question)))]
        if not typed and elsewhere:
            typed = [ELSEWHERE, *elsewhere]
        text = "\n\n".join(typed or found[:1])[:MAX_ANSWER_BYTES] if typed or found else None
        answers[grading_of(question)["grade_id"]] = Written(text, blank=bool(found) and not typed)
    return answers


def _added(lesson: Lesson, cells: list[Cell]) -> set[int]:
    """The cells that hold words of the student's own, and are no answer to an exercise."""
    ours = [*lesson.cells, *_handout(lesson)]
    texts = {_words(source_of(cell)) for cell in ours if not is_written(cell)} | {""}
    names = {grading_of(cell).get("grade_id") for cell in ours if grading_of(cell).get("solution")}
    known = [
        _words(source_of(cell)) in texts
        or str(grading_of(cell).get("grade_id")) in names
        or MAGIC.match(source_of(cell))
        for cell in cells
    ]
    note = next((_words(source_of(cell)) for cell in ours if cell.get("id") == NOTE_ID), "")
    return {place for place, cell in enumerate(cells) if not known[place] and not _is_note(cell, note)}


def _is_note(cell: Cell, note: str) -> bool:
    """The class's note holds the due date, which may have changed since the student got it."""
    words = _words(source_of(cell))
    return cell.get("id") == NOTE_ID or (
        len(words) < 2 * len(note) and SequenceMatcher(a=note, b=words, autojunk=False).ratio() > 0.8
    )


def _places(source: list[Cell], index: int, cells: list[Cell], added: set[int]) -> list[int]:
    """The answer's cell, and the student's own cells above and below it.

    It is found by nbgrader's id or, where an editor has stripped that, as what follows the question.
    """
    name, question = grading_of(source[index])["grade_id"], _words(source_of(source[index - 1]))
    places = {place for place, cell in enumerate(cells) if grading_of(cell).get("grade_id") == name}
    if not places:
        following = [place + 1 for place, cell in enumerate(cells[:-1]) if _words(source_of(cell)) == question]
        places = {place for place in following[-1:] if place in added or not _words(source_of(cells[place]))}
    passable = added | {place for place, cell in enumerate(cells) if not source_of(cell).strip()}
    while neighbours := {place + step for place in places for step in (-1, 1)} & passable - places:
        places |= neighbours
    return sorted(places)


def _handout(lesson: Lesson) -> list[Cell]:
    path = lesson.root / lesson.exercise_notebook
    return _cells(path, path.stat().st_mtime_ns) if path.is_file() else []


@functools.lru_cache(maxsize=4)
def _cells(path: Path, _modified: int) -> list[Cell]:
    return read_cells(path)


def _given(cell: Cell) -> str:
    """The cell's text outside its solution regions."""
    first, *regions = source_of(cell).split(BEGIN)
    return first + "".join(region.partition(END)[2] for region in regions) if regions else ""


def _words(text: str) -> str:
    return " ".join(text.replace(STUB, " ").split())
