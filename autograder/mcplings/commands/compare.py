"""`mcplings compare`."""

import click

from mcplings.study.history import comparison, comparison_legend
from mcplings.verdict.text import printable
from mcplings.workspace import Workspace

COLOURS = {"-": "yellow", "+": "cyan"}


@click.command()
@click.argument("exercise_id", metavar="ID")
def command(exercise_id: str) -> None:
    """After a pass, compare your answer with the reference."""
    workspace = Workspace.require()
    diff = comparison(workspace, workspace.course.exercise(exercise_id))
    click.secho(comparison_legend(diff), bold=True)
    for line in diff:
        click.secho(f"{line[0]} {printable(line[1:].expandtabs(4))}", fg=COLOURS.get(line[0]))
