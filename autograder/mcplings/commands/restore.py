"""`mcplings restore`."""

import click

from mcplings.study.history import numbered, replace_answer
from mcplings.workspace import Workspace


@click.command()
@click.argument("exercise_id", metavar="ID")
@click.argument("number", type=int, required=False)
def command(exercise_id: str, number: int | None) -> None:
    """Bring an attempt back into answers/ID.py. By default, the latest."""
    workspace = Workspace.require()
    exercise = workspace.course.exercise(exercise_id)
    kept = replace_answer(workspace, exercise, numbered(workspace, exercise, number).source)
    click.echo(f"answers/{exercise.id}.py now holds {f'attempt {number}' if number else 'your latest attempt'}. {kept}")
