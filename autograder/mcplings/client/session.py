"""One connection to a server, in either protocol version and over any transport."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from mcplings.client.protocol import CLIENT_INFO, LEGACY, META, MODERN, Message, Mode, as_object
from mcplings.processes.pipes import Trouble

CAPABILITIES: dict[str, dict[str, Any]] = {
    "elicitation/create": {"elicitation": {"form": {}}},
    "sampling/createMessage": {"sampling": {}},
    "roots/list": {"roots": {"listChanged": True}},
}
MAX_ROUNDS = 10

Handler = Callable[[Message], Message]
"""Takes the params of something that the server asks its host, and gives the result."""


class NoReply(Exception):
    def __init__(self, trouble: Trouble) -> None:
        super().__init__(trouble)
        self.trouble = trouble


class Session(ABC):
    """Not thread-safe: to overlap requests, `send` several and then ask for each `reply`."""

    def __init__(self, handlers: Mapping[str, Handler] | None = None) -> None:
        self.handlers = dict(handlers or {})
        self.mode: Mode = "modern"
        self.greeting: Message = {}
        """The reply to server/discover or initialize."""
        self.notifications: list[Message] = []
        self.asked: list[Message] = []
        """What the server asked its host, in either mode: `method` and `params`."""
        self._ids = itertools.count(1)
        self._requests: dict[int, tuple[str, Message]] = {}
        self._replies: dict[int, Message] = {}

    @property
    def capabilities(self) -> Message:
        return {key: value for method in self.handlers for key, value in CAPABILITIES[method].items()}

    @property
    def protocol(self) -> str:
        """The version that is spoken."""
        agreed = as_object(self.greeting.get("result")).get("protocolVersion", LEGACY)
        return MODERN if self.mode == "modern" else str(agreed)

    def open(self, mode: Mode | None = None) -> None:
        """Greet the server in the given mode; by default in the modern one, falling back as a host does."""
        if mode != "legacy":
            self.greeting = self.request("server/discover")
            if mode == "modern" or "result" in self.greeting:
                return
        self.mode = "legacy"
        hello = {"protocolVersion": LEGACY, "capabilities": self.capabilities, "clientInfo": CLIENT_INFO}
        self.greeting = self.request("initialize", hello)
        if "result" in self.greeting:
            self.notify("notifications/initialized")

    def request(self, method: str, params: Message | None = None) -> Message:
        return self.reply(self.send(method, params))

    def send(self, method: str, params: Message | None = None) -> int:
        params = dict(params or {})
        if self.mode == "modern":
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

    def reply(self, request_id: int) -> Message:
        """The whole reply, with `result` or `error`. Input that the server asks for comes from the handlers."""
        for _ in range(MAX_ROUNDS):
            if trouble := self._wait_until(partial(self.has_reply, request_id)):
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

    @abstractmethod
    def read(self) -> None:
        """Take in the messages that have arrived, and answer the server's own requests."""

    @abstractmethod
    def _wait_until(self, done: Callable[[], bool]) -> Trouble | None: ...

    @abstractmethod
    def _transmit(self, message: Message) -> None: ...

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
        self._transmit({"jsonrpc": "2.0", **message})
