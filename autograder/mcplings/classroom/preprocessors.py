"""The steps that the course's nbgrader_config.py puts into nbgrader's pipelines."""

import atexit
import functools
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import ClearSolutions, NbGraderPreprocessor
from traitlets import Int, Unicode

from mcplings.course.answers import answers_in, grading_of
from mcplings.course.catalog import TEST_CELL_SUFFIX, Course
from mcplings.course.regions import starter_of
from mcplings.grading.grader import Grader
from mcplings.grading.text import as_text

Resources = dict[str, Any]


class MakeStarters(ClearSolutions):
    """nbgrader's stub would stop a program from starting, so a region gives its own starter lines."""

    def _replace_solution_region(self, cell: NotebookNode, language: str) -> bool:
        if cell.cell_type != "code":
            return bool(super()._replace_solution_region(cell, language))
        before, cell.source = cell.source, starter_of(cell.source)
        return bool(cell.source != before)


@functools.cache
def _grader() -> Grader:
    """nbgrader makes new preprocessors for each notebook, and the worker should outlast them."""
    grader = Grader()
    atexit.register(grader.close)
    return grader


class GradeAnswers(NbGraderPreprocessor):
    """Takes the place of executing the notebook: each test cell is given its exercise's score as its value."""

    course_root = Unicode().tag(config=True)
    seed = Int(None, allow_none=True, help="The seed of the hidden inputs; by default a new one.").tag(config=True)

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        lesson = Course(Path(self.course_root)).lesson(resources["nbgrader"]["assignment"])
        exercises = {exercise.id + TEST_CELL_SUFFIX: exercise for exercise in lesson.exercises}
        answers = answers_in(nb.cells)
        for cell in nb.cells:
            if exercise := exercises.get(grading_of(cell).get("grade_id", "")):
                report = _grader().grade(exercise, answers.get(exercise.id, [""])[-1], self.seed)
                cell.metadata.nbgrader.update(grade=True, solution=False, points=exercise.points)
                cell.outputs = [
                    new_output("stream", name="stdout", text=as_text(report, first_line=2)),
                    new_output("execute_result", {"text/plain": str(float(report.score))}),
                ]
        return nb, resources
