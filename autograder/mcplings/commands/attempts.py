"""`mcplings attempts`."""

import click

from mcplings.study.history import attempts_at, listing, numbered
from mcplings.verdict.text import printable
from mcplings.workspace import Workspace


@click.command()
@click.argument("exercise_id", metavar="ID")
@click.argument("number", type=int, required=False)
def command(exercise_id: str, number: int | None) -> None:
    """List your attempts at an exercise, or print the code of one."""
    workspace = Workspace.require()
    exercise = workspace.course.exercise(exercise_id)
    if number is not None:
        click.echo(numbered(workspace, exercise, number).source, nl=False)
        return
    for position, time, score, ending in listing(attempts_at(workspace, exercise)):
        click.echo(printable(f"{position:>3}  {time}  {score:>9}  {ending}"))
    click.echo(f"\nTo bring one back: mcplings restore {exercise.id} NUMBER")
