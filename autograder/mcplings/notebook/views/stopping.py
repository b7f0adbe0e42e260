"""Makes JupyterLab's Stop button end a view in one line, even while a tool holds the kernel's event loop."""

import asyncio
import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from IPython.core.getipython import get_ipython
from IPython.core.interactiveshell import ExecutionResult

from mcplings.base.errors import McplingsError


class Stopped(McplingsError):
    """The person interrupted the kernel."""


@contextmanager
def stoppable(message: str) -> Iterator[None]:
    """The kernel's own way is to cancel a cell at its next `await`. A tool may never reach one, and a call from a
    button belongs to no cell."""
    task, before = asyncio.current_task(), signal.getsignal(signal.SIGINT)
    if task is None or threading.current_thread() is not threading.main_thread():
        yield
        return
    running, stopped = True, False

    def stop(number: int, frame: FrameType | None) -> None:
        nonlocal stopped
        if not running:  # The kernel puts back, after each cell, the handler that it found before it.
            if callable(before):
                before(number, frame)
            return
        if not stopped:
            stopped = True
            task.get_loop().call_soon_threadsafe(lambda: running and task.cancel())
        if frame and _in_a_tool(frame):
            raise Stopped(message)

    signal.signal(signal.SIGINT, stop)
    try:
        yield
    except asyncio.CancelledError:
        if not stopped:
            raise
        task.uncancel()
    finally:
        running = False
        if signal.getsignal(signal.SIGINT) is stop:
            signal.signal(signal.SIGINT, before)
    if stopped:
        raise Stopped(message) from None


def fail_running_cell(stop: Stopped) -> None:
    """It runs to its end, but counts as failed, so that Run All goes no further."""
    if (shell := get_ipython()) is None:
        return

    def fail(result: ExecutionResult) -> None:
        shell.events.unregister("post_run_cell", fail)
        result.error_in_exec = result.error_in_exec or stop

    shell.events.register("post_run_cell", fail)


def _in_a_tool(frame: FrameType) -> bool:
    modules = (each.f_globals.get("__name__", "") for each, _ in traceback.walk_stack(frame))
    return any(module.startswith("fastmcp.tools") for module in modules)
