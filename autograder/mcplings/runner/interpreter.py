"""A Python that imports the libraries ahead of need, and then runs an answer, for systems that cannot fork.

It writes its process id on stdout when it is ready, and takes a request on stdin, with the answer's three pipes.
It writes the id again when it has the libraries that the request names, so that loading them is not the answer's time.
If the answer leaves it as it was, it writes the exit status and takes another. Otherwise it exits with that status.
"""

import contextvars
import gc
import json
import os
import socket
import sys
import tempfile
from typing import Any, NoReturn

from mcplings.processes.job import end_descendants_with_us
from mcplings.runner import bootstrap, forkserver, warming
from mcplings.runner.reuse import Baseline


def receive(control: int) -> tuple[dict[str, Any], list[int]] | None:
    data, pipes = b"", list[int]()
    if sys.platform != "win32":
        with socket.socket(fileno=os.dup(control)) as channel:
            data, pipes, _, _ = socket.recv_fds(channel, 1, 3)
    while not data.endswith(b"\n"):
        if not (more := os.read(control, forkserver.MAX_REQUEST_BYTES)):
            return None
        data += more
    request = json.loads(data)
    if sys.platform == "win32":
        import msvcrt

        pipes = [msvcrt.open_osfhandle(handle, os.O_NOINHERIT) for handle in request["handles"]]
    return request, pipes


def enter(request: dict[str, Any], pipes: list[int], own_env: dict[str, str]) -> None:
    for target, pipe in enumerate(pipes):
        os.dup2(pipe, target)
        os.close(pipe)
    # New ones, since the last answer read its stdin to the end. Log handlers hold the stderr that there is.
    for name, number, mode in (("stdin", 0, "r"), ("stdout", 1, "w")):
        newline = None if sys.platform == "win32" else "\n"
        stream = open(number, mode, encoding="utf-8", errors="surrogateescape", newline=newline, closefd=False)  # noqa: SIM115
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(own_env | request["env"])
    tempfile.tempdir = None


def main(libraries: list[str]) -> NoReturn:
    end_descendants_with_us()
    own_env = dict(os.environ)  # With what the system adds for every new process.
    control, reports = os.dup(0), os.dup(1)
    warming.preload(warming.ALWAYS)
    for library in libraries:
        warming.load(library)
    warming.rehearse()
    gc.freeze()  # So that the collection after an answer visits only what the answer made.
    watcher = bootstrap.Watcher()
    os.write(reports, b"%d\n" % os.getpid())
    while received := receive(control):
        request, pipes = received
        for library in request["libraries"]:
            warming.load(library)
        os.write(reports, b"%d\n" % os.getpid())
        enter(request, pipes, own_env)
        baseline = Baseline(request["path"])
        status = contextvars.copy_context().run(bootstrap.execute, watcher, request["path"], request["args"])
        if not (request["reusable"] and baseline.restore()):
            bootstrap.shut_down(watcher, status)
        os.write(reports, b"%d\n" % status)
    watcher.hard_exit(0)


if __name__ == "__main__":
    main(sys.argv[1:])
