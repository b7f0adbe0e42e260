"""`mcplings hint`."""

import click

from mcplings.study.attempts import current_course, take_hint
from mcplings.workspace import Workspace


@click.command()
@click.argument("exercise_id", metavar="ID")
def command(exercise_id: str) -> None:
    """Show the next hint for an exercise."""
    exercise = current_course().exercise(exercise_id)
    hints = take_hint(Workspace.require(), exercise)
    click.echo(f"Hint {len(hints)} of {len(exercise.hints)}: {hints[-1]}")
    if hints == exercise.hints and not exercise.lesson.released:
        click.echo(f"\nThat is the last one. `mcplings solution {exercise.id}` prints the reference answer.")
