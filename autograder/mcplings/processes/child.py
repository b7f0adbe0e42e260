"""A process that we started."""

import signal
import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from mcplings.processes.cleanup import kill_family


@dataclass(frozen=True)
class Child:
    pid: int
    stdin: IO[bytes]
    stdout: IO[bytes]
    stderr: IO[bytes]
    reap: Callable[[], int]
    """Waits for the process, and gives its exit status. Until then its id cannot be reused."""
    kill: Callable[[int], None] = kill_family
    """Called with its id, just before `reap`."""
    finished: Callable[[], bool] | None = None
    """For a process that can outlive its program, to run it again: whether the program has ended."""


def spawn(command: list[str], cwd: Path | None, env: Mapping[str, str]) -> Child:
    """Start any command on pipes, in a session of its own."""
    pipe = subprocess.PIPE
    popen = subprocess.Popen(command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
    assert popen.stdin and popen.stdout and popen.stderr
    return Child(popen.pid, popen.stdin, popen.stdout, popen.stderr, popen.wait)


def how_it_died(status: int | None) -> str:
    with suppress(ValueError):
        if status and status < 0:
            return f"was killed by {signal.Signals(-status).name}"
    return f"exited with status {status}"
