"""`mcplings merge`."""

from pathlib import Path

import click

from mcplings.progress.transfer import counted, merge
from mcplings.study.history import restore_missing
from mcplings.workspace import Workspace


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def command(file: Path) -> None:
    """Add the progress in an exported file to this workspace's."""
    workspace = Workspace.require()
    counts = merge(workspace.progress, file)
    click.echo(f"Added {counted(counts)}." if any(counts.values()) else f"Everything in {file} is here already.")
    if restored := restore_missing(workspace):
        click.echo(f"Saved the latest attempt in answers/ for: {', '.join(restored)}.")
