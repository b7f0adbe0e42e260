"""The command and the environment with which a host starts a program, from whatever folder the host is in."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from mcplings.base.files import read_bytes
from mcplings.standins import POINTED_HERE, StandIn, available
from mcplings.workspace import Workspace

FILES_FOLDER = "files"


@dataclass(frozen=True)
class Launch:
    command: str
    args: list[str]
    env: dict[str, str]
    notes: list[str]
    """What the learner should know of it."""


def plan(program: Path, workspace: Workspace | None, simulate: bool | None) -> Launch:
    """If `simulate` is None, the services are real, unless they exist only as stand-ins and have no address set.

    A host passes on what it is told as fact, long after our note has been read.
    It is all or nothing, so that a real source never falls back on invented data.
    """
    source = _source_of(program)
    services = [kind for kind in available().values() if any(name in source for name in _variables(kind))]
    of_services = {name for kind in services for name in _variables(kind)}
    saved = workspace.dotenv() if workspace else {}
    # A notebook's stand-ins end with its kernel, so their addresses are of no use to a host.
    inherited = set() if POINTED_HERE in os.environ else of_services
    exported = {name: os.environ[name] for name in inherited if os.environ.get(name)}
    if simulate is None:
        only_stand_ins = bool(services) and not any(kind.real_host for kind in services)
        simulate = only_stand_ins and not of_services & (saved | exported).keys()
    # A config is printed, backed up and often committed, so no key goes into it, nor an address with a password.
    keys = {kind.key_variable for kind in services}
    withheld = {name for name, value in exported.items() if name in keys or re.search(r"[@?]", value)}
    copied = {
        name: value for name, value in sorted(exported.items()) if name not in withheld and value != saved.get(name)
    }
    env = {} if simulate else copied
    notes = _simulated(services) if simulate else _real(services, {*saved, *env}, withheld)
    if workspace and not simulate and saved:
        notes.append(f"The server gets the settings in {workspace.root / '.env'} each time it starts.")
    if "UPSTREAM_TIMEOUT" in source and os.environ.get("UPSTREAM_TIMEOUT"):
        env["UPSTREAM_TIMEOUT"] = os.environ["UPSTREAM_TIMEOUT"]
    if "WORKSPACE_ROOT" in source and (root := _file_root(workspace, saved)):
        env["WORKSPACE_ROOT"] = str(root)
        notes.append(f"Its file tools work in {root}.")
    args = [
        *("-P", "-m", "mcplings", "serve"),
        *(["--workspace", str(workspace.root)] if workspace else []),
        *(["--simulate"] if simulate else []),
        str(program.resolve()),
    ]
    return Launch(sys.executable, args, env, notes)


def _source_of(program: Path) -> str:
    """In capitals, since a settings class names its variables in lower case."""
    if program.is_dir():
        paths = [*program.rglob("*.py"), *program.rglob("*.toml")]
    else:
        imported = re.findall(rb"^(?:from|import) (\w+)", read_bytes(program), re.MULTILINE)
        paths = [program, *filter(Path.is_file, (program.with_name(f"{name.decode()}.py") for name in imported))]
    return b"\n".join(map(read_bytes, paths)).decode(errors="replace").upper()


def _variables(kind: type[StandIn]) -> list[str]:
    return [name for name in (kind.url_variable, kind.key_variable, *kind.other_variables) if name]


def _simulated(services: list[type[StandIn]]) -> list[str]:
    if not services:
        return []
    return [
        f"Simulated: {', '.join(kind.title for kind in services)}. The data is invented by stand-ins on this computer.",
        "For real data, connect again with --live.",
    ]


def _real(services: list[type[StandIn]], known: set[str], withheld: set[str]) -> list[str]:
    notes = ["Nothing is simulated." + " To try it on invented data, with no key, add --simulate." * bool(services)]
    for name in sorted(withheld - known):
        notes.append(f"{name} is set only in this shell, and stays out of the config. Put it in the workspace's .env.")
    for kind in services:
        needed = kind.key_variable if kind.real_host else kind.url_variable
        if needed and needed not in known | withheld:
            notes.append(f"{needed} is not set ({kind.title}). To set it, put it in the workspace's .env.")
    return notes


def _file_root(workspace: Workspace | None, saved: dict[str, str]) -> Path | None:
    """Unless one is named, a folder of its own: a model that tidies up must not reach the learner's answers."""
    if named := os.environ.get("WORKSPACE_ROOT"):
        return Path(named).resolve()
    if workspace is None or "WORKSPACE_ROOT" in saved:
        return None
    (workspace.root / FILES_FOLDER).mkdir(exist_ok=True)
    return workspace.root / FILES_FOLDER
