"""`mcplings progress`."""

import click

from mcplings.commands import echo_json, json_option
from mcplings.progress.summary import summarize
from mcplings.workspace import Workspace


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show what is passed, what is tried and what is next."""
    workspace = Workspace.require()
    summary = summarize(workspace.course, workspace.progress)
    if as_json:
        echo_json(summary.to_json())
        return
    for standing in summary.standings:
        exercise = standing.exercise
        click.echo(f"{exercise.id:<22}{standing.state:<13}{standing.score:g} of {exercise.points:g}")
    click.echo(f"\n{summary.score:g} of {summary.points:g} points.")
    if summary.next:
        click.echo(f"Next: {summary.next.id}, in {summary.next.lesson.exercise_notebook}")
