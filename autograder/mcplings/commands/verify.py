"""`mcplings verify`."""

import json
import math
import os
import secrets
from pathlib import Path

import click

from mcplings.base.errors import UsageError
from mcplings.course.answers import as_file, read_answer
from mcplings.course.catalog import Exercise
from mcplings.course.handed_in import class_around
from mcplings.grading.grader import Grader
from mcplings.study.attempts import attempt
from mcplings.verdict.text import as_text
from mcplings.workspace import Workspace


@click.command()
@click.argument("names", metavar="[LESSON]...", nargs=-1)
def command(names: tuple[str, ...]) -> int:
    """Grade the saved answers to some lessons again, and record nothing. By default, each lesson that is begun."""
    if class_around(Path.cwd()):
        raise UsageError("In a class, run `mcplings grade submitted`, which uses the sandbox.")
    workspace = Workspace.find() or Workspace(Path.cwd())  # A clone of a workspace has no .mcplings folder.
    course = workspace.course
    answers = {
        each: _saved(workspace, each)
        for name in names or [lesson.id for lesson in course.lessons]
        for each in course.lesson(name).exercises
    }
    begun = {
        each.lesson.id for each, source in answers.items() if names or each.lesson.released or source != each.starter
    }
    if not begun:
        raise UsageError(f"There is no answer in {workspace.root} yet.")
    with Grader() as grader:
        reports = [attempt(None, grader, each, source) for each, source in answers.items() if each.lesson.id in begun]
    lines = [as_text(report) + "\n" if report.failures else f"✓ {report.headline}" for report in reports]
    if os.environ.get("GITHUB_ACTIONS"):
        # GitHub obeys some lines of a job's output, and a verdict quotes what the answer said.
        word = secrets.token_hex()
        total, most = math.floor(sum(each.score for each in reports)), math.ceil(sum(each.points for each in reports))
        lines = [f"::stop-commands::{word}", *lines, f"::{word}::"]
        lines.append(f"::notice title=Autograding complete::Points {total}/{most}")
        lines.append(f"::notice title=Autograding report::{json.dumps({'totalPoints': total, 'maxPoints': most})}")
    click.echo("\n".join(lines))
    return 0 if all(report.passed for report in reports) else 1


def _saved(workspace: Workspace, exercise: Exercise) -> str:
    """In a class's assignment only the notebook counts, as it will for the teacher."""
    own, notebook = workspace.answer_place(exercise.id), workspace.root / exercise.lesson.exercise_notebook
    places = [notebook] if exercise.lesson.released else [own, notebook]
    return next((as_file(read_answer(place, exercise.id)) for place in places if place.exists()), exercise.starter)
