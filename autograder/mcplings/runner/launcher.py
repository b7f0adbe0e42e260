"""Two ways to start an answer, with the same results: a fork of a warm process, or a Python that was started ahead."""

import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from typing import Protocol

from mcplings.base.errors import GraderFault, UsageError
from mcplings.processes.child import Child
from mcplings.runner import forkserver
from mcplings.runner.pool import SpawnLauncher
from mcplings.runner.program import Program, base_environment


class Launcher(Protocol):
    forks: bool
    """If so, any thread may start a program, and one more at once costs little."""

    def start(self, program: Program) -> Child: ...

    def helpers(self) -> set[int]:
        """The ids of its own long-lived processes."""

    def prepare(self) -> None:
        """There is time before the next answer."""

    def rest(self) -> None:
        """No answer has come for a long while, so memory matters more than speed."""

    def close(self) -> None: ...


class ForkLauncher:
    forks = True
    spares = 3

    def __init__(self, server: Sequence[str] = (forkserver.__name__,), user: int | None = None) -> None:
        """`server` is the fork server's module, and its arguments. Root may name another user to run it."""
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
                user=user,
                group=user,
            )

    def start(self, program: Program) -> Child:
        (their_in, our_in), (our_out, their_out), (our_err, their_err) = os.pipe(), os.pipe(), os.pipe()
        streams = os.fdopen(our_in, "wb"), os.fdopen(our_out, "rb"), os.fdopen(our_err, "rb")
        theirs = [their_in, their_out, their_err]
        try:
            pid = self._ask(program.request(), theirs)
        finally:
            for pipe in theirs:
                os.close(pipe)
        return Child(pid, *streams, reap=lambda: self._ask({"reap": pid}, []))

    def _ask(self, request: Mapping[str, object], pipes: list[int]) -> int:
        data = json.dumps(request).encode() + b"\n"
        with self._lock:
            try:
                forkserver.send(self._control, data, pipes)
                return int(self._replies.readline())
            except (OSError, ValueError):
                raise GraderFault("the process that starts answers has stopped") from None

    def helpers(self) -> set[int]:
        return {self._server.pid}

    def prepare(self) -> None:
        self._ask({"spares": self.spares}, [])

    def rest(self) -> None:
        self._ask({"spares": 0}, [])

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
