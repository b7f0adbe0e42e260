"""What a student gets beside the notebook: the hints and the visible checks."""

import json
import shutil
from pathlib import Path
from typing import Any

from mcplings.base.errors import GraderFault, UsageError
from mcplings.base.files import write_atomically
from mcplings.classroom.split_checks import split_checks
from mcplings.course.answers import grading_of
from mcplings.course.catalog import Course, Lesson
from mcplings.course.check_files import CHECKS, VISIBLE
from mcplings.course.own_variants import families_in
from mcplings.course.released import ASSIGNMENT, SUPPORT, ReleasedCourse
from mcplings.grading.grader import Grader
from mcplings.verdict.text import as_text


def write_support(grader: Grader, lesson: Lesson, cells: list[Any], folder: Path, about: dict[str, Any]) -> None:
    """`cells` are the student's. Each reference answer is then graded from the folder, to show that it works."""
    support = folder / SUPPORT
    shutil.rmtree(support, ignore_errors=True)
    assignment = about | {
        "lesson": lesson.id,
        "title": lesson.title,
        "exercises": {exercise.id: {"title": exercise.title, "hints": exercise.hints} for exercise in lesson.exercises},
        "cells": [
            {"cell_type": cell["cell_type"], "source": cell["source"], "metadata": {"nbgrader": grading_of(cell)}}
            for cell in cells
        ],
    }
    write_atomically(support / ASSIGNMENT, json.dumps(assignment, indent=1).encode())

    fixed = [exercise for exercise in lesson.exercises if exercise.id not in families_in(lesson)]
    for exercise in fixed:
        if not exercise.visible_checks.exists():
            split_checks(grader, exercise)
        if hidden := [check.id for check in grader.run([exercise.visible_checks], "", 0) if check.hidden]:
            raise UsageError(
                f"{hidden[0]} is not marked visible=True, but is in {exercise.visible_checks}, which students get."
            )
    _copy_visible(lesson, support / CHECKS / VISIBLE)

    for exercise in fixed:
        try:
            report = grader.grade(ReleasedCourse(folder).exercise(exercise.id), exercise.solution)
        except GraderFault as fault:
            raise UsageError(f"The visible checks of {exercise.id} do not run on their own: {fault.cause}") from None
        if not report.passed:
            raise UsageError(f"The reference answer to {exercise.id} fails its visible checks:\n{as_text(report)}")
    for cache in list(support.rglob("__pycache__")):
        shutil.rmtree(cache)


def _copy_visible(lesson: Lesson, target: Path) -> None:
    """All of visible/, but for the checks of other lessons, and a folder named after one."""
    own = {exercise.visible_checks.name for exercise in lesson.exercises}
    others = [other.id for other in Course(lesson.root).lessons if other.id != lesson.id]
    unwanted = shutil.ignore_patterns(".*", "__pycache__", "test_*.py", *others)
    shutil.copytree(lesson.root / CHECKS / VISIBLE, target, ignore=lambda *listed: unwanted(*listed) - own)
