"""`mcplings new`."""

from pathlib import Path

import click

from mcplings.scaffold import create_project


@click.command()
@click.argument("name")
def command(name: str) -> None:
    """Start a server project of your own, with tests and packaging.

    It goes in a new folder called NAME, and does not need mcplings.
    """
    root = create_project(name, Path.cwd())
    click.echo(
        f"Made {root}. Its README.md says where your tools go. To run its tests:\n\n  cd {name}\n  uv run pytest"
    )
