"""`mcplings claim`."""

import os
from pathlib import Path

import click

from mcplings.course.claiming import claim
from mcplings.workspace import Workspace


@click.command()
@click.argument("student", required=False)
def command(student: str | None) -> None:
    """In an assignment's folder, get your own notebook. STUDENT is your id on the roster; by default, your login."""
    folder = found.root if (found := Workspace.find()) else Path.cwd()
    click.echo(f"Your notebook is {os.path.relpath(claim(folder, student))}.")
