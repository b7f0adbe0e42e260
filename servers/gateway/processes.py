"""Find every process that a command started, also one whose parent has exited or that left its process group."""

import os
import signal
import sys
import uuid
from contextlib import suppress

import psutil


class Job:
    """Start the command with `environment`. A process hands its variables down, so they mark all its descendants."""

    def __init__(self) -> None:
        self.variable = f"GATEWAY_JOB_{uuid.uuid4().hex.upper()}"
        self.environment = {self.variable: "1"}

    def kill(self, session: int | None = None) -> None:
        """`session` is the pid of a command started in a new session. It finds those that cleared their variables."""
        killed: set[psutil.Process] = set()
        while found := self.members(session) - killed:  # Again, since one may start another meanwhile.
            for process in found:
                with suppress(psutil.Error):
                    process.kill()
            killed |= found
        if session is not None and sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(session, signal.SIGKILL)

    def members(self, session: int | None) -> set[psutil.Process]:
        found = set()
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                if (sys.platform != "win32" and os.getsid(pid) == session) or self.variable in process.environ():
                    found.add(process)
                    found.update(process.children(recursive=True))
        return found
