"""`mcplings serve`."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import click

from mcplings.programs import find_program
from mcplings.standins import Services
from mcplings.workspace import Workspace


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("name")
@click.argument("args", nargs=-1, type=click.UNPROCESSED)
@click.option("--simulate", is_flag=True, help="Point the server at the local stand-ins, not the real services.")
def command(name: str, args: tuple[str, ...], simulate: bool) -> int:
    """Run a finished server, or your answer to an exercise. Further arguments go to it."""
    workspace = Workspace.find()
    argv = [sys.executable, str(find_program(name, workspace)), *args]
    env = (workspace.dotenv() if workspace else {}) | dict(os.environ)
    if not simulate and sys.platform != "win32":
        os.execve(sys.executable, argv, env)  # So that a host's signals reach the server itself.
    with ExitStack() as stack:
        if simulate:
            env |= stack.enter_context(Services()).env
            click.echo("mcplings: the data is simulated by local stand-ins.", err=True)
        server = stack.enter_context(subprocess.Popen(argv, env=env))
        signal.signal(signal.SIGTERM, lambda *_: server.terminate())
        return server.wait()
