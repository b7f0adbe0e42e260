"""The notebook that Formgrader shows: the lesson's own cells, with a student's answers and their verdicts put in.

Nothing else of the submitted notebook is kept. Formgrader would draw its Markdown and outputs as live HTML, in a
page that holds the teacher's Jupyter session.
"""

import html
from pathlib import Path
from typing import Any

from mcplings.batch.handed_in import read_folder
from mcplings.classroom.written import written_answers
from mcplings.course.answers import MAX_ANSWER_BYTES, grading_of, source_of
from mcplings.course.catalog import TEST_CELL_SUFFIX, Lesson
from mcplings.record.standing import Standing
from mcplings.verdict.text import as_text, printable

LOST = "This cell was not found in the submitted notebook. Look for the answer in the file under submitted/."
METADATA = {"language_info": {"name": "python", "pygments_lexer": "python"}}


def graded_notebook(lesson: Lesson, standing: Standing, folder: Path) -> dict[str, Any]:
    found = read_folder(lesson, folder)
    answers, written = found.answers, written_answers(lesson, found.notebook)
    exercises = {report.exercise for report in standing.reports}
    reports = {report.exercise + TEST_CELL_SUFFIX: report for report in standing.reports}
    released = {each.part.name for each in standing.parts} | reports.keys()
    cells = [_markdown(_literal("\n".join(standing.notes)))] if standing.notes else []
    for cell in lesson.cells:
        grading = dict(grading_of(cell))
        name = grading.get("grade_id", "")
        if name not in released and any(grading.get(role) for role in ("grade", "solution", "task")):
            continue
        if name in written:
            text = written[name].text
            shown = _markdown(f"**{LOST}**" if text is None else _literal(text))
        elif name in exercises:
            shown = _code(f"%%exercise {name}\n{answers.get(name, '')[:MAX_ANSWER_BYTES]}".rstrip())
        elif name in reports:
            shown = _code(f"%verify {reports[name].exercise} --all", as_text(reports[name], first_line=2))
        elif cell["cell_type"] == "markdown":
            shown = _markdown(source_of(cell))
        elif name in released:
            shown = _code(source_of(cell))
        else:
            continue
        if grading:
            shown["metadata"]["nbgrader"] = grading
        cells.append(shown)
    return {"nbformat": 4, "nbformat_minor": 4, "metadata": METADATA, "cells": cells}


def _literal(text: str) -> str:
    """One line of HTML, in which Markdown finds nothing to interpret."""
    escaped = html.escape(printable(text.expandtabs(4))).replace("\n", "&#10;")
    return f'<pre style="white-space: pre-wrap; word-break: normal; margin: 0">{escaped}</pre>'


def _markdown(source: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _code(source: str, output: str = "") -> dict[str, Any]:
    outputs = [{"output_type": "stream", "name": "stdout", "text": output}] if output else []
    source = printable(source.expandtabs(4))
    return {"cell_type": "code", "metadata": {}, "execution_count": None, "source": source, "outputs": outputs}
