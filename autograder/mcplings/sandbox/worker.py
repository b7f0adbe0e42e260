"""The grader's worker as the sandbox's first process. When it ends, the kernel ends everything else in there."""

import faulthandler
import json
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NoReturn

from mcplings.grading import worker
from mcplings.grading.packed import unpack
from mcplings.processes.child import Child
from mcplings.processes.deadline import patience
from mcplings.runner.launcher import ForkLauncher, Program
from mcplings.sandbox import caps, forkserver, linux, syscalls
from mcplings.sandbox.layout import CHECKS, EMPTY, SCRATCH, SHARED_MEMORY, UNDER_SCRATCH, USER_ID
from mcplings.sandbox.watchdog import Watchdog
from mcplings.verdict.report import CheckResult

ANSWER_HOME = SCRATCH / "home"
SYSTEM_FILES = {
    "/etc/hosts": "127.0.0.1 localhost\n::1 localhost\n",
    "/etc/passwd": f"student:x:{USER_ID}:{USER_ID}:student:{ANSWER_HOME}:/bin/sh\n",
    "/etc/group": f"student:x:{USER_ID}:\n",
    "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
}


class WatchedLauncher(ForkLauncher):
    spares = 0  # They would count against an answer's caps, and a class leaves no pause in which to start them.
    watchdog: Watchdog

    def start(self, program: Program) -> Child:
        child = super().start(replace(program, env={"HOME": str(ANSWER_HOME), **program.env}))
        # Reaping ends its namespace. Before that, see whether it met a hard limit and died since the last look.
        return replace(child, kill=lambda pid: self.watchdog.look())


class SandboxedWorker(worker.Worker):
    launcher: WatchedLauncher

    def __init__(self) -> None:
        super().__init__()
        self._loaded: set[Path] = set()

    def make_launcher(self) -> WatchedLauncher:
        launcher = WatchedLauncher([forkserver.__name__, *sys.argv[1:]])
        linux.keep_capabilities_from_children()
        return launcher

    def unpack(self, archive: str) -> Path:
        """Where nobody can guess or list, since a check may follow a link that the answer has left for it."""
        folder = CHECKS / secrets.token_hex(16)
        with writable(CHECKS):
            unpack(archive, folder)
        return folder

    def discard(self, folder: Path) -> None:
        with writable(CHECKS):
            super().discard(folder)

    def checks_of(self, request: dict[str, Any]) -> list[Path]:
        """Those that come a second time are imported here, while no answer runs, to keep their bytecode."""
        from mcplings.grading.recorder import load_checks

        checks = super().checks_of(request)
        if "archive" not in request and not self._loaded.issuperset(checks):
            with writable(CHECKS):
                load_checks(checks, request["seed"], self.launcher)
            self._loaded.update(checks)
        return checks

    def grade(self, request: dict[str, Any]) -> list[CheckResult]:
        # The watchdog cannot run while a check is stuck inside one call, say a regular expression.
        faulthandler.dump_traceback_later(2 * caps.CLOCK_SECONDS * max(1, patience()), exit=True)
        try:
            with new_scratch():
                self.launcher.watchdog = watchdog = Watchdog(self.launcher.helpers(), self.stop_at_cap)
                with watchdog.watching():
                    return super().grade(request)
        finally:
            faulthandler.cancel_dump_traceback_later()

    def stop_at_cap(self, result: CheckResult) -> NoReturn:
        self.end({"checks": [asdict(result)]})


@contextmanager
def writable(folder: Path) -> Iterator[None]:
    linux.set_read_only(folder, False)
    try:
        yield
    finally:
        linux.set_read_only(folder, True)


@contextmanager
def new_scratch() -> Iterator[None]:
    """It is furnished aside and then moved, since the fork server may be importing from a Python under /tmp."""
    linux.mount("tmpfs", EMPTY, options=f"size={caps.HARD_DISK_BYTES},nr_inodes={caps.HARD_FILES}")
    for kept in UNDER_SCRATCH.iterdir():
        (EMPTY / kept.name).mkdir()
        linux.bind(kept, EMPTY / kept.name)
    linux.move(EMPTY, SCRATCH)
    for folder in (ANSWER_HOME, SCRATCH / ".shm"):
        folder.mkdir(exist_ok=True)
    linux.bind(SCRATCH / ".shm", SHARED_MEMORY)
    yield
    linux.unmount(SHARED_MEMORY)
    linux.unmount(SCRATCH)


def seal() -> None:
    """Finish what bubblewrap began, and try the inner wall once."""
    os.umask(0o022)
    for name, text in SYSTEM_FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        with open(name, "x", encoding="utf-8") as file:  # Outside a sandbox it exists, and this stops here.
            file.write(text)
    UNDER_SCRATCH.mkdir()
    CHECKS.chmod(0o311)
    linux.set_read_only(CHECKS, True)
    linux.set_read_only(Path("/"), True)
    linux.bind(SCRATCH, UNDER_SCRATCH)
    syscalls.restrict()
    forks = forkserver.ConfinedForks(list(map(Path, sys.argv[1:])))
    if (pid := forks.fork()) == 0:
        os._exit(0)
    forks.reap(pid)


if __name__ == "__main__":
    seal()
    print(json.dumps({"sealed": True}), flush=True)
    SandboxedWorker().main()
