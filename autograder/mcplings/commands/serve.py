"""`mcplings serve`."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import click

from mcplings.base.proxies import proxy_variables
from mcplings.processes.job import end_descendants_with_us
from mcplings.standins import Services
from mcplings.workspace import Workspace
from mcplings.workspace.programs import find_program


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("name")
@click.argument("args", nargs=-1, type=click.UNPROCESSED)
@click.option("--simulate", is_flag=True, help="Point the server at the local stand-ins, not the real services.")
@click.option("--workspace", "root", type=click.Path(path_type=Path), help="Run in this workspace, with its .env.")
def command(name: str, args: tuple[str, ...], simulate: bool, root: Path | None) -> int:
    """Run a finished server, your answer to an exercise, or a file. Further arguments go to it."""
    workspace = Workspace.at(root) if root else Workspace.find()
    argv = [sys.executable, str(find_program(name, workspace)), *args]
    env = (workspace.dotenv() if workspace else {}) | dict(os.environ)
    env |= proxy_variables(env)
    if root:
        os.chdir(root)
    if not simulate and sys.platform != "win32":
        os.execve(sys.executable, argv, env)  # So that a host's signals reach the server itself.
    end_descendants_with_us()  # A host on Windows ends us with no signal that we could pass on.
    with ExitStack() as stack:
        if simulate:
            env |= stack.enter_context(Services()).env
            click.echo("mcplings: the data is simulated by local stand-ins.", err=True)
        server = stack.enter_context(subprocess.Popen(argv, env=env))
        signal.signal(signal.SIGTERM, lambda *_: server.terminate())
        return server.wait()
