"""Makes a failing call again, with the learner's own arguments.

A seed gives the same run each time. So the checks run once more, up to that call, which then meets the same upstreams,
files, backends and earlier calls.
"""

import itertools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcplings.client.protocol import Message

CALLS_IN_A_SERIES = 1_000_000


@dataclass(frozen=True)
class MadeCall:
    number: int
    """Its place among the tool calls of one run. A background check counts its own, in a range of its own."""
    tool: str
    arguments: Message
    folder: str
    """The answer's, which is new in each run."""


@dataclass(frozen=True)
class Replay:
    """The call to send in place of the one that failed."""

    failed: MadeCall
    tool: str
    arguments: Message


class Replayed(BaseException):
    """Ends the run. No check can take it for a failure, or catch it by accident."""

    def __init__(self, **outcome: Any) -> None:
        self.outcome = outcome


class Calls:
    def __init__(self, folder: Path, replay: Replay | None = None, series: int = 0) -> None:
        self._folder, self._replay = str(folder), replay
        self._numbers = itertools.count(series * CALLS_IN_A_SERIES + 1)

    def next(self, tool: str, arguments: Message) -> MadeCall:
        """What to send for a call that a check makes."""
        call = MadeCall(next(self._numbers), tool, arguments, self._folder)
        if not (self._replay and self.is_replayed(call)):
            return call
        failed = self._replay.failed
        if tool != failed.tool:
            raise Replayed()
        # An argument may hold a port or a path of its own run, so one that the learner left alone is this run's.
        kept = {name: json.dumps(value) for name, value in failed.arguments.items() if name in arguments}
        old, new = (json.dumps(folder)[1:-1] for folder in (failed.folder, self._folder))
        own = {
            name: arguments[name] if kept.get(name) == text else json.loads(text.replace(old, new))
            for name, text in ((name, json.dumps(value)) for name, value in self._replay.arguments.items())
        }
        return MadeCall(call.number, self._replay.tool, own, self._folder)

    def is_replayed(self, call: MadeCall) -> bool:
        return self._replay is not None and call.number == self._replay.failed.number
