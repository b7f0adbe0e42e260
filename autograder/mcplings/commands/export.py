"""`mcplings export`."""

from pathlib import Path

import click

from mcplings.progress.transfer import counted, export
from mcplings.workspace import Workspace


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), default="mcplings-progress.json")
def command(file: Path) -> None:
    """Write your attempts, hints and quiz answers to one file."""
    counts = export(Workspace.require().progress, file)
    click.echo(f"Wrote {counted(counts)} to {file}. On the other machine, give it to `mcplings merge`.")
