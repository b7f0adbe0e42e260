"""Two ways to start an answer, with the same results: a fork of a warm process, or a new Python."""

import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from mcplings.base.errors import GraderFault, UsageError
from mcplings.processes.child import Child, spawn
from mcplings.runner import bootstrap, forkserver

# What a host passes on to a server, on POSIX and on Windows. The learner's own keys are not among them.
INHERITED = (
    *("HOME", "LOGNAME", "PATH", "SHELL", "USER", "TMPDIR", "LD_LIBRARY_PATH", "PYTHONPATH"),
    *("APPDATA", "LOCALAPPDATA", "PATHEXT", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERNAME", "USERPROFILE"),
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


class Launcher(Protocol):
    def start(self, program: Program) -> Child: ...

    def helpers(self) -> set[int]:
        """The ids of its own long-lived processes."""

    def close(self) -> None: ...


class SpawnLauncher:
    def start(self, program: Program) -> Child:
        command = [sys.executable, "-P", bootstrap.__file__, str(program.path), *program.args]
        return spawn(command, program.cwd, base_environment() | dict(program.env))

    def helpers(self) -> set[int]:
        return set()

    def close(self) -> None:
        pass


class ForkLauncher:
    def __init__(self, server: Sequence[str] = (forkserver.__name__,)) -> None:
        """`server` is the fork server's module, and its arguments."""
        self._lock = threading.Lock()
        self._control, theirs = socket.socketpair()
        self._replies = self._control.makefile("rb")
        with theirs:
            self._server = subprocess.Popen(
                [sys.executable, "-P", "-m", *server],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env=base_environment(),
                start_new_session=True,
            )

    def start(self, program: Program) -> Child:
        (their_in, our_in), (our_out, their_out), (our_err, their_err) = os.pipe(), os.pipe(), os.pipe()
        streams = os.fdopen(our_in, "wb"), os.fdopen(our_out, "rb"), os.fdopen(our_err, "rb")
        theirs = [their_in, their_out, their_err]
        request = {
            "path": str(program.path),
            "args": program.args,
            "cwd": str(program.cwd),
            "env": base_environment() | dict(program.env),
            "libraries": [name for name in forkserver.ON_DEMAND if name in program.source],
        }
        try:
            pid = self._ask(request, theirs)
        finally:
            for pipe in theirs:
                os.close(pipe)
        return Child(pid, *streams, reap=lambda: self._ask({"reap": pid}, []))

    def _ask(self, request: Mapping[str, object], pipes: list[int]) -> int:
        data = json.dumps(request).encode() + b"\n"
        with self._lock:
            try:
                sent = socket.send_fds(self._control, [data], pipes)
                if data[sent:]:
                    self._control.sendall(data[sent:])
                return int(self._replies.readline())
            except (OSError, ValueError):
                raise GraderFault("the process that starts answers has stopped") from None

    def helpers(self) -> set[int]:
        return {self._server.pid}

    def close(self) -> None:
        self._replies.close()
        self._control.close()
        self._server.kill()
        self._server.wait()


def make_launcher() -> Launcher:
    """The launcher that MCPLINGS_RUNNER names. By default, fork on Linux: macOS's libraries do not survive one."""
    name = os.environ.get("MCPLINGS_RUNNER") or ("fork" if sys.platform == "linux" else "spawn")
    if name == "spawn":
        return SpawnLauncher()
    if name == "fork" and hasattr(os, "fork"):
        return ForkLauncher()
    raise UsageError(f"MCPLINGS_RUNNER is {name!r}; it can be 'spawn' or, where the system has it, 'fork'.")
