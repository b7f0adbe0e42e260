"""Starts answers without fork, in interpreters that were started while the learner was thinking."""

import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any

from mcplings.base.errors import GraderFault
from mcplings.processes.child import Child
from mcplings.processes.cleanup import family, kill_family
from mcplings.runner.program import Program, base_environment
from mcplings.runner.reuse import may_reuse

SPARES = 3
"""Few checks have more programs running at once, and each interpreter holds 100 to 180 MB."""


class Interpreter:
    """Our end of a `mcplings.runner.interpreter`."""

    def __init__(self, libraries: Sequence[str]) -> None:
        self.libraries = set(libraries)
        self.source: str | None = None
        """The answer that it has run."""
        self.status: int | None = None
        """That answer's exit status, if it has ended and left the interpreter fit to run it again."""
        self.pid = 0
        """Known once it is ready. In a virtual environment on Windows, `process` is only a stub that starts it."""
        command = [sys.executable, "-P", "-m", "mcplings.runner.interpreter", *libraries]
        self._reports: IO[bytes]
        if sys.platform == "win32":
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=base_environment())
            assert self.process.stdin and self.process.stdout
            self._control, self._reports = self.process.stdin, self.process.stdout
        else:
            self._control, theirs = socket.socketpair()
            self._reports = self._control.makefile("rb")
            with theirs:
                end = theirs.fileno()
                self.process = subprocess.Popen(
                    command, stdin=end, stdout=end, env=base_environment(), start_new_session=True
                )
        self._listener: threading.Thread | None = None

    def run(self, request: dict[str, Any], pipes: list[int]) -> None:
        """The wait until it is ready has no limit: however slow the machine, no line of the answer has run yet."""
        self.pid = self.pid or int(self._reports.readline())
        self.status = None
        if sys.platform == "win32":
            self._control.write(json.dumps(request | {"handles": _share(pipes, self.pid)}).encode() + b"\n")
            self._control.flush()
        else:
            socket.send_fds(self._control, [b" "], pipes)
            self._control.sendall(json.dumps(request).encode() + b"\n")
        self.pid = int(self._reports.readline())
        self._listener = threading.Thread(target=self._await_status, daemon=True)
        self._listener.start()

    def _await_status(self) -> None:
        with suppress(OSError, ValueError):
            self.status = int(self._reports.readline())

    def end(self) -> int:
        if sys.platform == "win32" and self.pid:
            # The stub passes on the exit status a moment later. Killed in that moment, it would give its own.
            if self.process.poll() is None:
                kill_family(self.pid)
        elif self.process.returncode is None:
            kill_family(self.process.pid)
        status = self.process.wait()
        if self._listener:
            self._listener.join(timeout=1)
        if not (self._listener and self._listener.is_alive()):  # Closing would wait for its read.
            self._reports.close()
        with suppress(OSError):
            self._control.close()
        return status


class SpawnLauncher:
    forks = False

    def __init__(self) -> None:
        self._libraries: list[str] = []
        """The last answer's. The next is likely to be another try at the same exercise."""
        self._fresh = [Interpreter([])]
        self._used: list[Interpreter] = []
        self._taken: list[str] = []
        """The last answer, once for each fresh one that it has taken since the last pause."""

    def start(self, program: Program) -> Child:
        reusable = may_reuse(program.path, program.source)
        self._libraries = program.libraries
        self._retire(keep=program.source)
        if is_new := not self._used:
            self._taken = [*(each for each in self._taken if each == program.source), program.source]
            self._fill(1)
        interpreter = self._fresh.pop(0) if is_new else self._used.pop()
        interpreter.source = program.source
        (their_in, our_in), (our_out, their_out), (our_err, their_err) = os.pipe(), os.pipe(), os.pipe()
        streams = os.fdopen(our_in, "wb"), os.fdopen(our_out, "rb"), os.fdopen(our_err, "rb")
        theirs = [their_in, their_out, their_err]
        try:
            interpreter.run(program.request() | {"reusable": reusable}, theirs)
        except (OSError, ValueError):
            raise GraderFault(f"the Python that runs answers exited with status {interpreter.end()}") from None
        finally:
            for pipe in theirs:
                os.close(pipe)
        if is_new:  # Only now, or on a small machine the next would slow this one down.
            self._fill(1 if reusable else SPARES - 1)
        return Child(
            interpreter.pid,
            *streams,
            kill=lambda pid: None,  # Only _take_back knows whether to.
            reap=lambda: self._take_back(interpreter),
            finished=(lambda: interpreter.status is not None) if reusable else None,
        )

    def _take_back(self, interpreter: Interpreter) -> int:
        status = interpreter.status
        if status is not None and len(family(interpreter.pid)) == 1:
            self._used.append(interpreter)
            return status
        killed = interpreter.end()
        return killed if status is None else status

    def _fill(self, count: int) -> None:
        for dead in [each for each in self._fresh if each.process.poll() is not None]:
            self._fresh.remove(dead)
            dead.end()
        self._fresh += [Interpreter(self._libraries) for _ in range(count - len(self._fresh))]

    def _retire(self, keep: str | None = None) -> None:
        for interpreter in [each for each in self._used if each.source != keep]:
            self._used.remove(interpreter)
            interpreter.end()

    def prepare(self) -> None:
        self._retire()
        for behind in [each for each in self._fresh if not each.libraries.issuperset(self._libraries)]:
            self._fresh.remove(behind)
            behind.end()
        self._fill(SPARES if len(self._taken) > 1 else SPARES - 1)
        self._taken = []

    def rest(self) -> None:
        self._retire()
        while self._fresh:
            self._fresh.pop().end()

    close = rest

    def helpers(self) -> set[int]:
        return {interpreter.process.pid for interpreter in (*self._fresh, *self._used)}


if sys.platform == "win32":

    def _share(pipes: list[int], pid: int) -> list[int]:
        """Copy them into another process, and give their handles there."""
        import msvcrt

        import win32api
        import win32con

        try:
            ours, theirs = win32api.GetCurrentProcess(), win32api.OpenProcess(win32con.PROCESS_DUP_HANDLE, False, pid)
            same = win32con.DUPLICATE_SAME_ACCESS
            handles = map(msvcrt.get_osfhandle, pipes)
            return [int(win32api.DuplicateHandle(ours, each, theirs, 0, False, same).Detach()) for each in handles]
        except win32api.error as error:
            raise OSError(str(error)) from None
