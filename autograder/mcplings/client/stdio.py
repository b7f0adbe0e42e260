"""A session over a process's stdin and stdout."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Generic, TypeVar

from mcplings.client.protocol import Message, as_object, is_message
from mcplings.client.session import Handler, Session
from mcplings.processes.pipes import Pipes, Trouble

P = TypeVar("P", bound=Pipes)


class StdioSession(Session, Generic[P]):
    def __init__(self, process: P, handlers: Mapping[str, Handler] | None = None, seconds: float | None = None) -> None:
        """`seconds` is how long the server may idle, or compute, over one reply. By default it is the grader's."""
        super().__init__(handlers)
        self.process = process
        self.noise: list[str] = []
        """Lines of stdout that are not JSON-RPC."""
        self._seconds = seconds
        self._lines_read = 0

    def read(self) -> None:
        while self._lines_read < len(self.process.lines):
            line = self.process.lines[self._lines_read]
            self._lines_read += 1
            message = _parse(line)
            if message is None or not is_message(message):
                self.noise.append(line)
            if message is None:
                # Text printed without a newline is glued to the front of the next message.
                message = _parse(line[max(line.find('{"jsonrpc"'), 0) :])
            if message is not None:
                self._take(message)

    def _wait_until(self, done: Callable[[], bool]) -> Trouble | None:
        return self.process.wait_until(done, idle_seconds=self._seconds, cpu_seconds=self._seconds)

    def _transmit(self, message: Message) -> None:
        self.process.send(json.dumps(message) + "\n")


def _parse(line: str) -> Message | None:
    with suppress(ValueError, RecursionError):
        message = as_object(json.loads(line))
        if message.get("jsonrpc") == "2.0":
            return message
    return None
