"""`mcplings start`."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import click

from mcplings.base.proxies import proxy_variables
from mcplings.course.catalog import KIT
from mcplings.course.released import is_assignment
from mcplings.notebook.dashboard import NAME, write_dashboard
from mcplings.notebook.trust import trust_course_notebooks
from mcplings.workspace.folder import DEFAULT_NAME, Workspace
from mcplings.workspace.terminal import shell_command, terminal_environment


@click.command()
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), required=False)
@click.option("--no-browser", is_flag=True, help="Print JupyterLab's address, and do not open it.")
@click.option("--port", type=click.IntRange(1, 65535), help="JupyterLab's port.")
@click.option("--no-lab", is_flag=True, help="Only make or update the workspace, as on JupyterHub.")
def command(folder: Path | None, no_browser: bool, port: int | None, no_lab: bool) -> int:
    """Make or update a workspace, and open it in JupyterLab. Your work is never overwritten."""
    workspace = Workspace.create(folder or default_folder())
    workspace.progress.size()  # Refuses a newer kit's workspace before this kit's lessons replace that one's.
    for path in workspace.update():
        click.echo(f"You have changed a file that the course has updated. The new version is {path}.")
    trust_course_notebooks(KIT)
    if kept := write_dashboard(workspace):
        click.echo(f"{NAME} could not be read, so there is a new one. The old one is kept as {kept}.")
    if no_lab:
        click.echo(f"Your workspace is {workspace.root}. Open {NAME} there.")
        return 0
    click.echo(f"Your workspace is {workspace.root}. Press Ctrl+C twice to stop JupyterLab.")
    argv = [
        *(sys.executable, "-P", "-m", "jupyterlab"),
        f"--ServerApp.root_dir={workspace.root}",
        f"--LabApp.default_url=/lab/tree/{NAME}",
        "--ServerApp.jpserver_extensions=mcplings.notebook.live=True",
        "--MappingKernelManager.transport_encryption=auto",  # Or any account on this machine could read the outputs.
        f"--ServerApp.terminado_settings=shell_command={shlex.join(shell_command())}",
        "--LabApp.news_url=None",
        "--LabApp.custom_css=True",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        *(["--no-browser"] if no_browser else []),
        *([f"--port={port}"] if port else []),
        *(["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
    ]
    os.environ.update(terminal_environment() | proxy_variables(os.environ))
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")  # Or a kernel from another course could be the python3.
    os.chdir(workspace.root)
    if sys.platform != "win32":
        sys.stdout.flush()
        os.execv(sys.executable, argv)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C reaches JupyterLab too, which shuts its kernels down first.
    return subprocess.call(argv)


def default_folder() -> Path:
    """The workspace that we are in; else this folder if it is empty; else a new folder in it."""
    if found := Workspace.find():
        return found.root.parent if is_assignment(found.root) else found.root
    return Path(DEFAULT_NAME) if any(Path.cwd().iterdir()) else Path.cwd()
