"""`mcplings workflow`."""

import click

from mcplings.workspace import Workspace
from mcplings.workspace.workflow import PLACE, write_workflow


@click.command()
@click.option(
    "--source", help="Where GitHub installs mcplings from: a git+https:// address, or a wheel in this folder."
)
def command(source: str | None) -> None:
    """Have GitHub grade this workspace's or assignment's answers on each push."""
    path = write_workflow(Workspace.require().root, source)
    click.echo(f"Wrote {path}, and made sure that .gitignore lists .env. Push this folder as a repository.")
    click.echo(f"Its badge: ![answers](../../actions/workflows/{PLACE.name}/badge.svg)")
