"""`mcplings connect`."""

import json
import re
from pathlib import Path

import click

from mcplings.base.errors import UsageError
from mcplings.course.catalog import KIT
from mcplings.hosts.config import add_server
from mcplings.hosts.known import HOSTS
from mcplings.hosts.launch import plan
from mcplings.workspace import Workspace
from mcplings.workspace.programs import find_program

NOT_OVER_STDIO = {
    "weather_http": "it listens on HTTP. Start it with `mcplings serve`, and give the host its address",
    "wire_client": "it is a client",
    "agent": "it is a host itself. Run it with `mcplings ask`",
}


@click.command()
@click.argument("host_name", metavar="|".join(HOSTS), type=click.Choice(list(HOSTS), case_sensitive=False))
@click.argument("name", metavar="[NAME_OR_FILE]", default="weather_search")
@click.option("--write", is_flag=True, help="Add it to the host's config, after a backup.")
@click.option("--config", type=click.Path(dir_okay=False, path_type=Path), help="A config other than the usual one.")
@click.option("--simulate/--live", default=None, help="Stand-ins or real services. By default, the real ones.")
def command(host_name: str, name: str, write: bool, config: Path | None, simulate: bool | None) -> None:
    """Print the config with which a host starts a server.

    The server is a finished one (by default weather_search), your answer to an exercise, or any Python file.
    """
    host, workspace = HOSTS[host_name], Workspace.find()
    program = find_program(name, workspace)
    if program.parent == KIT / "servers" and program.stem in NOT_OVER_STDIO:
        raise UsageError(f"A host cannot start {program.stem}: {NOT_OVER_STDIO[program.stem]}.")
    launch = plan(program, workspace, simulate)
    label = "mcplings-" + re.sub(r"[^A-Za-z0-9_-]+", "-", program.stem)
    transport = {"type": "stdio"} if host.names_transport else {}
    entry = {**transport, "command": launch.command, "args": launch.args, "env": launch.env}
    path = config or host.config_path()
    if write:
        backup = add_server(host, path, label, entry)
        click.echo(f"{label} is in {path}." + (f" The file as it was is {backup.name}, beside it." if backup else ""))
        click.echo("\n".join([*launch.notes, host.then]))
    else:
        click.echo(json.dumps({host.section: {label: entry}}, indent=2))
        click.echo("\n".join([f"This goes in {path}. --write adds it for you.", *launch.notes]), err=True)
