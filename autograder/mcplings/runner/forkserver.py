"""Imports the libraries once, then forks a process for each answer. It never imports checks or solutions.

It takes one JSON request at a time on the socket that is its stdin, and must stay single-threaded to fork safely.
"""

import gc
import json
import os
import signal
import socket
import sys
import tempfile
from contextlib import suppress
from typing import Any, NoReturn

from mcplings.runner import bootstrap
from mcplings.runner.warming import ALWAYS, load, preload, rehearse

MAX_REQUEST_BYTES = 1 << 20
REHEARSALS = 8
"""Python rewrites a function for speed once it has run this often, which every fork would otherwise do again."""


class Forks:
    """How a child begins and ends. The sandbox has its own way."""

    def fork(self) -> int:
        return os.fork()

    def reap(self, pid: int) -> int:
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def become_answer(request: dict[str, Any], pipes: list[int]) -> NoReturn:
    os.setsid()
    for target, pipe in enumerate(pipes):
        os.dup2(pipe, target)
        os.close(pipe)
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    tempfile.tempdir = None
    bootstrap.run(request["path"], *request["args"])


def receive(control: socket.socket) -> tuple[bytes, list[int]]:
    """A request and its pipes. It is empty once the other end has closed."""
    data, pipes, _, _ = socket.recv_fds(control, MAX_REQUEST_BYTES, 3)
    while data and not data.endswith(b"\n") and (more := control.recv(MAX_REQUEST_BYTES)):
        data += more
    for pipe in pipes:
        os.set_inheritable(pipe, False)
    return data, pipes


def send(control: socket.socket, data: bytes, pipes: list[int]) -> None:
    if rest := data[socket.send_fds(control, [data], pipes) :]:
        control.sendall(rest)


class Children:
    """The answers that run, and the spares that wait to become one.

    A fork copies each page of memory as it first uses it, which is a third of a small server's run. A spare has
    rehearsed, and so has done that while the learner was thinking."""

    def __init__(self, control: socket.socket, forks: Forks) -> None:
        self._control, self._forks = control, forks
        self._running: set[int] = set()
        self._spares: dict[int, socket.socket] = {}

    def start(self, data: bytes, pipes: list[int]) -> int:
        request, modules = json.loads(data), len(sys.modules)
        for library in request["libraries"]:
            load(library)
        if len(sys.modules) > modules:
            self.keep_spares(0)
        if not (pid := self._hand_over(data, pipes) or self._fork()):
            become_answer(request, pipes)
        self._running.add(pid)
        for pipe in pipes:
            os.close(pipe)
        return pid

    def reap(self, pid: int) -> int:
        self._running.discard(pid)
        return self._forks.reap(pid)

    def keep_spares(self, count: int) -> int:
        while len(self._spares) > count:
            pid, line = self._spares.popitem()
            line.close()
            os.kill(pid, signal.SIGKILL)
            self._forks.reap(pid)
        while len(self._spares) < count:
            ours, theirs = socket.socketpair()
            if not (pid := self._fork()):
                ours.close()
                wait_as_spare(theirs)
            theirs.close()
            self._spares[pid] = ours
        return count

    def end(self) -> None:
        for child in self._running:
            with suppress(OSError):
                os.killpg(child, signal.SIGKILL)

    def _hand_over(self, data: bytes, pipes: list[int]) -> int | None:
        while self._spares:
            pid, line = self._spares.popitem()
            with line, suppress(OSError):
                send(line, data, pipes)
                return pid
            self._forks.reap(pid)
        return None

    def _fork(self) -> int:
        gc.freeze()  # A collection in the child would otherwise copy every page that it visits.
        if not (pid := self._forks.fork()):
            self._running.clear()
            for each in (self._control, *self._spares.values()):
                each.close()
        return pid


def wait_as_spare(line: socket.socket) -> NoReturn:
    rehearse()
    gc.freeze()
    with line:
        data, pipes = receive(line)
    if not data:
        os._exit(0)
    become_answer(json.loads(data), pipes)


def serve(control: socket.socket, forks: Forks) -> None:
    children = Children(control, forks)
    try:
        while True:
            data, pipes = receive(control)
            if not data:
                return
            match json.loads(data):
                case {"reap": pid}:
                    reply = children.reap(pid)
                case {"spares": count}:
                    reply = children.keep_spares(count)
                case _:
                    reply = children.start(data, pipes)
            control.sendall(b"%d\n" % reply)
    finally:
        children.end()


def main(forks: Forks) -> None:
    control = socket.socket(fileno=os.dup(0))
    preload(ALWAYS)
    for _ in range(REHEARSALS):
        rehearse()
    try:
        with suppress(ConnectionError):
            serve(control, forks)
    except BaseException:
        sys.excepthook(*sys.exc_info())
        os._exit(1)
    os._exit(0)


if __name__ == "__main__":
    main(Forks())
