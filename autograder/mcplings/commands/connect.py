"""`mcplings connect`."""

import json
import re
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from mcplings.base.errors import UsageError
from mcplings.base.proxies import LOOPBACK
from mcplings.course.catalog import KIT
from mcplings.hosts.config import add_server
from mcplings.hosts.known import HOSTS, Host
from mcplings.hosts.launch import plan
from mcplings.workspace import Workspace
from mcplings.workspace.programs import find_program

NOT_OVER_STDIO = {
    "weather_http": "it listens on HTTP. Start it with `mcplings serve`, and connect its URL",
    "wire_client": "it is a client",
    "agent": "it is a host itself. Run it with `mcplings ask`",
}


@click.command()
@click.argument("host_name", metavar="|".join(HOSTS), type=click.Choice(list(HOSTS), case_sensitive=False))
@click.argument("name", metavar="[NAME, FILE or URL]", default="weather_search")
@click.option("--write", is_flag=True, help="Add it to the host's config, after a backup.")
@click.option("--config", type=click.Path(dir_okay=False, path_type=Path), help="A config other than the usual one.")
@click.option("--simulate/--live", default=None, help="Stand-ins or real services. By default, the real ones.")
def command(host_name: str, name: str, write: bool, config: Path | None, simulate: bool | None) -> None:
    """Print the config with which a host reaches a server.

    The server is a finished one (by default weather_search), your answer to an exercise, or any Python file.
    One that already listens on HTTP is given by its URL.
    """
    host = HOSTS[host_name]
    if "://" in name and simulate is not None:
        raise UsageError("--simulate and --live are for a server that the host starts, not for a URL.")
    stem, entry, notes = at_url(host, name) if "://" in name else started_by(host, name, simulate)
    label = "mcplings-" + re.sub(r"[^A-Za-z0-9_-]+", "-", stem)
    path = config or host.config_path()
    # A host with advice on its own file does not read any other.
    elsewhere = bool(host.first) and path.resolve() != host.config_path().resolve()
    first = [host.first] if host.first and not elsewhere else []
    if write:
        backup = add_server(host, path, label, entry)
        click.echo(f"{label} is in {path}." + (f" The file as it was is {backup.name}, beside it." if backup else ""))
        again = [f"{advice} If it is running now, quit it and repeat this command." for advice in first]
        for line in [*notes, *again, *([] if elsewhere else [host.then])]:
            click.echo(line)
    else:
        click.echo(json.dumps({host.section: {label: entry}}, indent=2))
        click.echo("\n".join([f"This goes in {path}. --write adds it for you.", *first, *notes]), err=True)


def started_by(host: Host, name: str, simulate: bool | None) -> tuple[str, dict[str, Any], list[str]]:
    workspace = Workspace.find()
    program = find_program(name, workspace)
    if program.parent == KIT / "servers" and program.stem in NOT_OVER_STDIO:
        raise UsageError(f"A host cannot start {program.stem}: {NOT_OVER_STDIO[program.stem]}.")
    launch = plan(program, workspace, simulate)
    transport = {"type": "stdio"} if host.names_transport else {}
    return program.stem, {**transport, "command": launch.command, "args": launch.args, "env": launch.env}, launch.notes


def at_url(host: Host, address: str) -> tuple[str, dict[str, Any], list[str]]:
    try:
        url = urlsplit(address)
        stem = "-".join(str(part) for part in (url.hostname, url.port, *url.path.split("/")) if part and part != "mcp")
        if url.scheme not in ("http", "https") or not url.hostname or re.search(r"\s", address):
            raise ValueError
    except ValueError:
        raise UsageError("A server's URL looks like http://127.0.0.1:8000/mcp.") from None
    if url.username or url.password:
        raise UsageError("A host does not send a password that is in a URL. Leave it out.")
    notes = ["The host does not start this server, so keep it running."]
    notes += ["The URL's query may hold a token. Do not share or commit the config."] if url.query else []
    if host.takes_urls:
        transport = {"type": "http"} if host.names_transport else {}
        return stem, {**transport, "url": url.geturl()}, notes
    notes.append(f"{host.title}'s config takes only commands, so this one runs FastMCP's proxy for the URL.")
    args = ["-P", "-m", "fastmcp.cli", "run", url.geturl(), "--no-banner"]
    env = {"no_proxy": "*"} if url.hostname in LOOPBACK else {}
    return stem, {"command": sys.executable, "args": args, "env": env}, notes
