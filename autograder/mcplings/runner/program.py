"""An answer as it is about to be started: its file, its folder and its environment."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mcplings.runner.warming import ON_DEMAND

# What a host passes on to a server, on POSIX and on Windows. The learner's own keys are not among them.
INHERITED = (
    *("HOME", "LOGNAME", "PATH", "SHELL", "USER", "TMPDIR", "LD_LIBRARY_PATH", "PYTHONPATH"),
    *("APPDATA", "LOCALAPPDATA", "PATHEXT", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERNAME", "USERPROFILE"),
    *("COMSPEC", "HOMEDRIVE", "HOMEPATH", "PROCESSOR_ARCHITECTURE", "PROGRAMDATA", "PROGRAMFILES", "TMP", "WINDIR"),
)
SETTINGS = {
    "PYTHONUTF8": "1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "FASTMCP_SHOW_SERVER_BANNER": "false",
    "FASTMCP_ENABLE_RICH_LOGGING": "false",
    "FASTMCP_ENV_FILE": os.devnull,
    "MPLBACKEND": "agg",
    "OPENBLAS_NUM_THREADS": "1",  # numpy would start threads in the fork server.
    "NO_PROXY": "*",
}


def base_environment() -> dict[str, str]:
    return {name: os.environ[name] for name in INHERITED if name in os.environ} | SETTINGS


@dataclass(frozen=True)
class Program:
    path: Path
    cwd: Path
    source: str
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)

    @property
    def libraries(self) -> list[str]:
        """The slow ones that it names."""
        return [name for name in ON_DEMAND if name in self.source]

    def request(self) -> dict[str, Any]:
        """What the process that runs it is told."""
        env = base_environment() | dict(self.env)
        return {
            "path": str(self.path),
            "args": self.args,
            "cwd": str(self.cwd),
            "env": env,
            "libraries": self.libraries,
        }
