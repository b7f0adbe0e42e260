"""The few things that a lesson needs in order to run a server: upstreams, a file, a way to start it."""

import atexit
import functools
import os
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from IPython.display import display

from mcplings.base.errors import UsageError
from mcplings.base.files import unused_name
from mcplings.base.proxies import proxy_variables
from mcplings.course.check_files import CHECKS
from mcplings.course.released import course_at
from mcplings.notebook.html import bundle, render
from mcplings.runner.program import SETTINGS
from mcplings.standins import POINTED_HERE, Services, with_own
from mcplings.standins.shop.database import create_shop
from mcplings.workspace import Workspace

if TYPE_CHECKING:
    from fastmcp.client.transports import StdioTransport


@functools.cache
def _running() -> tuple[Services, dict[str, str]]:
    """One set of stand-ins for the kernel's life, so that their addresses outlast a second run of the cell;
    and the environment as it was before we pointed it at them."""
    return Services(_checks()), dict(os.environ)


def _checks() -> Path:
    return course_at(Path.cwd()).root / CHECKS


def start_services(live: bool = False) -> Services:
    """Point this kernel at local stand-ins for the web services.

    With `live=True`, each service that needs no key, or whose key is in the workspace's .env, is the real one.
    For the model, OPENAI_BASE_URL is enough.
    """
    services, original = _running()
    services.reset()
    workspace = Workspace.find()
    own = (workspace.dotenv() if live and workspace else {}) | original
    real, keyless = [], []
    for service in services.all.values():
        names = {*service.env, *filter(None, [service.key_variable])}
        for name in names:
            os.environ.pop(name, None)
        if live and (variables := service.live_env(own)):
            os.environ.update(variables)
            real.append(service.title)
        else:
            os.environ.update(service.env)
            keyless += [f"`{service.key_variable}`"] if service.key_variable else []
    os.environ[POINTED_HERE] = "1"
    os.environ.update(proxy_variables(own))
    lines = ["The data in this notebook is simulated: it comes from stand-ins on this computer, with no key."]
    if real:
        lines = [f"Live: {', '.join(real)}. The steps that make a service fail work only on a stand-in."]
        lines += [f"The rest is simulated. Not in `.env`: {', '.join(keyless)}."] if keyless else []
    display(bundle(render("note", lines=lines), "\n".join(lines)), raw=True)
    return services


@functools.cache
def _scratch() -> Path:
    folder = tempfile.TemporaryDirectory(prefix="mcplings-", ignore_cleanup_errors=True)
    atexit.register(folder.cleanup)
    return Path(folder.name)


def save_program(name: str, source: str) -> Path:
    """Write a program to a folder that lasts as long as the kernel, where it can overwrite nobody's work."""
    path = _scratch() / name
    if not path.resolve().is_relative_to(_scratch().resolve()):
        raise UsageError(f"save_program takes a file's name, such as server.py, and {name!r} leads to another folder.")
    path.write_text(textwrap.dedent(source).lstrip("\n"), encoding="utf-8")
    return path


def sample_shop() -> Path:
    """A new SQLite file with a shop's sample orders. It lasts as long as the kernel."""
    return create_shop(Path(tempfile.mkdtemp(dir=_scratch()), "shop.db"))


def stdio(program: str | Path, *args: str, env: dict[str, str] | None = None) -> "StdioTransport":
    """A transport that starts `python program` as a host would, and passes on the services' variables.

    The program's stderr goes to the transport's `log_file`.
    """
    from fastmcp.client.transports import StdioTransport

    kinds = with_own(_checks()).values()
    names = {name for kind in kinds for name in (kind.url_variable, kind.key_variable, *kind.other_variables) if name}
    passed = {name: os.environ[name] for name in names & os.environ.keys()}
    path = Path(program).resolve()
    log = unused_name(_scratch() / f"{path.stem}.log")  # An earlier one may be open, which Windows would not delete.
    log.touch()
    quiet = SETTINGS | proxy_variables(os.environ)
    return StdioTransport(
        sys.executable, [str(path), *args], env=quiet | passed | (env or {}), log_file=log, keep_alive=False
    )
