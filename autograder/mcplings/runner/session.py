"""MCP over a process's stdio, in either era, read raw so that nothing is forgiven or hidden."""

import itertools
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Literal

from mcplings.runner.process import Process, Trouble

MODERN = "2026-07-28"
LEGACY = "2025-11-25"
META = "io.modelcontextprotocol/"
CLIENT_INFO = {"name": "mcplings", "version": "1"}
CAPABILITIES: dict[str, dict[str, Any]] = {
    "elicitation/create": {"elicitation": {"form": {}}},
    "sampling/createMessage": {"sampling": {}},
    "roots/list": {"roots": {"listChanged": True}},
}
MAX_ROUNDS = 10

Era = Literal["modern", "legacy"]
Message = dict[str, Any]
Handler = Callable[[Message], Message]
"""Takes the params of something that the server asks its host, and gives the result."""


class NoReply(Exception):
    def __init__(self, trouble: Trouble) -> None:
        super().__init__(trouble)
        self.trouble = trouble


def as_object(value: object) -> dict[str, Any]:
    """An answer may send anything where an object belongs."""
    return value if isinstance(value, dict) else {}


def as_objects(value: object) -> list[dict[str, Any]]:
    return [as_object(item) for item in value] if isinstance(value, list) else []


class Session:
    """One connection. Not thread-safe: to overlap requests, `send` several and then ask for each `reply`."""

    def __init__(self, process: Process, handlers: Mapping[str, Handler] | None = None) -> None:
        self.process = process
        self.handlers = dict(handlers or {})
        self.era: Era = "modern"
        self.greeting: Message = {}
        """The reply to server/discover or initialize."""
        self.notifications: list[Message] = []
        self.asked: list[Message] = []
        """What the server asked its host, in either era: `method` and `params`."""
        self.noise: list[str] = []
        """Lines of stdout that are not JSON-RPC."""
        self._ids = itertools.count(1)
        self._requests: dict[int, tuple[str, Message]] = {}
        self._replies: dict[int, Message] = {}
        self._lines_read = 0

    @property
    def capabilities(self) -> Message:
        return {key: value for method in self.handlers for key, value in CAPABILITIES[method].items()}

    def open(self, era: Era | None = None) -> None:
        """Greet the server in the given era; by default in the modern one, falling back as a host does."""
        if era != "legacy":
            self.greeting = self.request("server/discover")
            if era == "modern" or "result" in self.greeting:
                return
        self.era = "legacy"
        hello = {"protocolVersion": LEGACY, "capabilities": self.capabilities, "clientInfo": CLIENT_INFO}
        self.greeting = self.request("initialize", hello)
        self.notify("notifications/initialized")

    def request(self, method: str, params: Message | None = None) -> Message:
        return self.reply(self.send(method, params))

    def send(self, method: str, params: Message | None = None) -> int:
        params = dict(params or {})
        if self.era == "modern":
            envelope = {f"{META}protocolVersion": MODERN, f"{META}clientCapabilities": self.capabilities}
            params["_meta"] = envelope | params.get("_meta", {})
        request_id = next(self._ids)
        self._requests[request_id] = method, params
        self._write(id=request_id, method=method, params=params)
        return request_id

    def notify(self, method: str, params: Message | None = None) -> None:
        self._write(method=method, params=params or {})

    def has_reply(self, request_id: int) -> bool:
        self.read()
        return request_id in self._replies

    def reply(self, request_id: int, idle_seconds: float | None = None) -> Message:
        """The whole reply, with `result` or `error`. Input that the server asks for comes from the handlers."""
        for _ in range(MAX_ROUNDS):
            if trouble := self.process.wait_until(lambda id=request_id: self.has_reply(id), idle_seconds):  # type: ignore[misc]
                raise NoReply(trouble)
            reply = self._replies[request_id]
            result = as_object(reply.get("result"))
            questions = {key: as_object(ask) for key, ask in as_object(result.get("inputRequests")).items()}
            answerable = all(str(ask.get("method")) in self.handlers for ask in questions.values())
            if result.get("resultType") != "input_required" or not answerable:
                break
            method, params = self._requests[request_id]
            again = {"inputResponses": {key: self._answer(ask) for key, ask in questions.items()}}
            state = {"requestState": result["requestState"]} if result.get("requestState") else {}
            request_id = self.send(method, params | again | state)
        return reply

    def read(self) -> None:
        """Sort the lines that have arrived, and answer the server's own requests."""
        while self._lines_read < len(self.process.lines):
            line = self.process.lines[self._lines_read]
            self._lines_read += 1
            message = _parse(line)
            if message is None:
                self.noise.append(line)
                # Text printed without a newline is glued to the front of the next message.
                message = _parse(line[max(line.find('{"jsonrpc"'), 0) :])
            if message is not None:
                self._take(message)

    def _take(self, message: Message) -> None:
        if "method" not in message:
            if isinstance(message.get("id"), int):
                self._replies[message["id"]] = message
        elif "id" not in message:
            self.notifications.append(message)
        elif message["method"] == "ping":
            self._write(id=message["id"], result={})
        elif str(message["method"]) in self.handlers:
            self._write(id=message["id"], result=self._answer(message))
        else:
            self._write(id=message["id"], error={"code": -32601, "message": "Method not found"})

    def _answer(self, question: Message) -> Message:
        params = as_object(question.get("params"))
        self.asked.append({"method": question["method"], "params": params})
        return self.handlers[question["method"]](params)

    def _write(self, **message: object) -> None:
        self.process.send(json.dumps({"jsonrpc": "2.0", **message}) + "\n")


def _parse(line: str) -> Message | None:
    with suppress(ValueError, RecursionError):
        message = as_object(json.loads(line))
        if message.get("jsonrpc") == "2.0":
            return message
    return None
