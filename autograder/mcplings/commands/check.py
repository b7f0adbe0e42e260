"""`mcplings check`."""

from pathlib import Path

import click

from mcplings.commands import echo_json, json_option
from mcplings.course.answers import read_answer
from mcplings.course.catalog import Exercise
from mcplings.errors import UsageError
from mcplings.grading.grader import Grader
from mcplings.grading.text import as_text
from mcplings.study import attempt, current_course
from mcplings.workspace import Workspace


@click.command()
@click.argument("exercise_id", metavar="ID")
@click.argument("file", type=click.Path(path_type=Path), required=False)
@click.option("--seed", type=int, help="Repeat the hidden inputs of an earlier run.")
@json_option
def command(exercise_id: str, file: Path | None, seed: int | None, as_json: bool) -> int:
    """Grade one answer: a .py, or a notebook that holds it. By default, the workspace's."""
    exercise = current_course().exercise(exercise_id)
    file = file or saved_answer(exercise)
    source = read_answer(file, exercise.id)
    with Grader() as grader:
        report = attempt(Workspace.find(), grader, exercise, source, seed)
    if as_json:
        echo_json(report.to_json())
    else:
        click.echo(as_text(report, first_line=2 if file.suffix == ".ipynb" else 1))
    return 0 if report.passed else 1


def saved_answer(exercise: Exercise) -> Path:
    """The answer's file or, if its cell has never been run, its notebook."""
    workspace = Workspace.require()
    path = workspace.answer_path(exercise.id)
    for place in (path, workspace.root / exercise.lesson.exercise_notebook):
        if place.exists():
            return place
    raise UsageError(f"There is no answer at {path} yet. `mcplings starter {exercise.id}` prints one to begin with.")
