"""The process in which checks run: one JSON request a line on stdin, one JSON reply a line on stdout."""

import gc
import json
import os
import queue
import sys
import threading
from dataclasses import asdict
from pathlib import Path
from typing import Any, NoReturn

from mcplings.errors import GraderFault, UsageError
from mcplings.runner.cleanup import adopt_orphans, sweep
from mcplings.runner.deadline import patience
from mcplings.runner.launcher import Launcher, make_launcher


def read_requests(requests: queue.SimpleQueue[bytes]) -> NoReturn:
    """Stdin closes when the owner is interrupted, ends or is killed. Nothing outlives that, even in mid-check."""
    for line in os.fdopen(os.dup(0), "rb"):
        requests.put(line)
    sweep()
    os._exit(0)


def serve(launcher: Launcher, requests: queue.SimpleQueue[bytes], replies: Any) -> NoReturn:
    # Imported only now, so that the fork server loads FastMCP while we load pytest.
    from mcplings.grading.recorder import run_checks

    gc.freeze()
    while True:
        request = json.loads(requests.get())
        try:
            results = run_checks(list(map(Path, request.pop("checks"))), launcher=launcher, **request)
        finally:
            sweep(keep=launcher.helpers())
        print(json.dumps({"checks": [asdict(result) for result in results]}), file=replies, flush=True)


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Where pytest's own output goes.
    adopt_orphans()
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=read_requests, args=(requests,), daemon=True).start()
    try:
        patience()
        serve(make_launcher(), requests, replies)
    except UsageError as error:
        reply = {"usage": str(error)}
    except Exception as error:
        reply = {"fault": error.cause if isinstance(error, GraderFault) else f"{type(error).__name__}: {error}"}
    print(json.dumps(reply), file=replies, flush=True)
    sweep()
    sys.stderr.flush()
    os._exit(1)


if __name__ == "__main__":
    main()
