"""`mcplings reset`."""

import click

from mcplings.study.history import replace_answer
from mcplings.workspace import Workspace


@click.command()
@click.argument("exercise_id", metavar="ID")
def command(exercise_id: str) -> None:
    """Put the starter in answers/ID.py. Your earlier work is kept."""
    workspace = Workspace.require()
    exercise = workspace.course.exercise(exercise_id)
    kept = replace_answer(workspace, exercise, exercise.starter)
    click.echo(f"answers/{exercise.id}.py now holds the starter. {kept}".strip())
