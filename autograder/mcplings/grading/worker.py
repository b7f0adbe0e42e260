"""The process in which checks run: one JSON request a line on stdin, one JSON reply a line on stdout."""

import gc
import json
import os
import queue
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NoReturn

from mcplings.base.errors import GraderFault, UsageError
from mcplings.base.imports import skip_iri_grammar
from mcplings.grading.packed import unpack
from mcplings.processes.cleanup import adopt_orphans, sweep
from mcplings.processes.deadline import patience
from mcplings.runner.launcher import Launcher, make_launcher
from mcplings.verdict.report import CheckResult

PAUSE_SECONDS = 0.2
"""A command that grades once has gone by then, and one that grades many has sent the next."""
AWAY_SECONDS = 30 * 60


class Worker:
    launcher: Launcher

    def __init__(self) -> None:
        self._replies = os.fdopen(os.dup(1), "w")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Where pytest's own output goes.
        # Windows makes all who touch a pipe wait for a read on it, and some libraries touch stdin as they load.
        self._stdin = os.fdopen(os.dup(0), "rb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._ending = threading.Lock()
        self._unpacked: dict[str, Path] = {}

    def main(self) -> NoReturn:
        adopt_orphans()
        threading.Thread(target=self._read_requests, daemon=True).start()
        try:
            patience()
            self.launcher = self.make_launcher()
            self._serve()
        except UsageError as error:
            self.end({"usage": str(error)})
        except Exception as error:
            self.end({"fault": error.cause if isinstance(error, GraderFault) else f"{type(error).__name__}: {error}"})

    def _read_requests(self) -> NoReturn:
        """Stdin closes when the owner is interrupted, ends or is killed. Nothing outlives that, even in mid-check."""
        for line in self._stdin:
            if not line.strip():
                break
            self._requests.put(line)
        sweep()
        os._exit(0)

    def _serve(self) -> NoReturn:
        skip_iri_grammar()
        # Imported only now, so that the fork server loads FastMCP while we load pytest.
        import mcplings.grading.recorder  # noqa: F401

        gc.freeze()
        while True:
            request = json.loads(self._next_request())
            reply = self.replay(request) if "replay" in request else {"checks": list(map(asdict, self.grade(request)))}
            print(json.dumps(reply), file=self._replies, flush=True)

    def _next_request(self) -> bytes:
        for seconds, then in ((PAUSE_SECONDS, self.launcher.prepare), (AWAY_SECONDS, self.launcher.rest)):
            with suppress(queue.Empty):
                return self._requests.get(timeout=seconds)
            then()
        return self._requests.get()

    def checks_of(self, request: dict[str, Any]) -> list[Path]:
        if "archive" in request:
            self._unpacked[request["digest"]] = self.unpack(request["archive"])
            for digest in self._unpacked.keys() - set(request["keep"]):
                self.discard(self._unpacked.pop(digest))
        root = self._unpacked[request["digest"]] if "digest" in request else Path()
        return [root / name for name in request["checks"]]

    def grade(self, request: dict[str, Any]) -> list[CheckResult]:
        from mcplings.grading.recorder import run_checks

        with self._running(request) as checks:
            return run_checks(checks, request["source"], request["seed"], self.launcher, *request["options"])

    def replay(self, request: dict[str, Any]) -> dict[str, Any]:
        from mcplings.grading.recorder import replay_call

        with self._running(request) as checks:
            outcome = replay_call(checks, request["source"], request["seed"], self.launcher, request["replay"])
        return {"outcome": outcome}

    @contextmanager
    def _running(self, request: dict[str, Any]) -> Iterator[list[Path]]:
        """Gives the checks, and afterwards ends whatever they left running."""
        try:
            yield self.checks_of(request)
        finally:
            sweep(keep=self.launcher.helpers())

    def end(self, reply: dict[str, Any]) -> NoReturn:
        """Give a last reply, from any thread."""
        self._ending.acquire()
        print(json.dumps(reply | {"last": True}), file=self._replies, flush=True)
        sweep()
        sys.stderr.flush()
        os._exit(1)

    def make_launcher(self) -> Launcher:
        return make_launcher()

    def unpack(self, archive: str) -> Path:
        unpack(archive, folder := Path(tempfile.mkdtemp()).resolve())
        return folder

    def discard(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    Worker().main()
