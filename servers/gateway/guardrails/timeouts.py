"""Guardrail 4: the caller gets an answer in time, and the work stops."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import anyio

from gateway.call import Refusal


@contextmanager
def deadline(seconds: float, stop_work: Callable[[], None], kind: str = "tool") -> Iterator[None]:
    """Cancel the block after `seconds`.

    Cancelling a request sends the backend notifications/cancelled. That stops an async tool, but not
    one that runs in a thread or blocks its event loop, so `stop_work` gets the chance to end the process.
    """
    with anyio.move_on_after(seconds) as scope:
        yield
    if scope.cancelled_caught:
        stop_work()
        raise Refusal(
            "timeout",
            f"The {kind} did not answer within {seconds:g} s and was cancelled. "
            "It may have done part of its work: check before trying again.",
        )
