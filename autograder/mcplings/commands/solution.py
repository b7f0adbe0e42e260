"""`mcplings solution`."""

import click

from mcplings.study.attempts import current_course


@click.command()
@click.argument("exercise_id", metavar="ID")
def command(exercise_id: str) -> None:
    """Print an exercise's reference answer."""
    click.echo(current_course().exercise(exercise_id).solution, nl=False)
