"""An MCP server that a check owns: it serves what the check gives it, and records what reaches it.

    with Backend() as backend:
        backend.add_tool("add", lambda arguments: {"sum": arguments["a"] + arguments["b"]}, a="number", b="number")
        server = answer.serve(env=backend.env)  # BACKEND_URL
        ...
        assert [call.arguments for call in backend.calls] == [{"a": 1, "b": 2}]

It speaks Streamable HTTP on loopback, in both protocol versions, with the standard library alone. It never validates a
tool's arguments, so whatever an answer lets through is there to be seen.
"""

import json
import threading
import uuid
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from mcplings.base.text import shorten
from mcplings.client.protocol import LEGACY, META, MODERN, Message, Mode, as_object, show
from mcplings.standins.base import Reply, Request, StandIn

POLL_SECONDS = 0.005
HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", LEGACY)


class Result(dict[str, Any]):
    """A tool's result as it is on the wire, for a handler that needs more than a string or an object."""

    @classmethod
    def of(cls, value: "str | Message") -> "Result":
        if isinstance(value, Result):
            return value
        if isinstance(value, str):
            return cls(content=[{"type": "text", "text": value}], isError=False)
        return cls(cls.of(json.dumps(value, ensure_ascii=False)), structuredContent=value)

    @classmethod
    def error(cls, value: "str | Message") -> "Result":
        return cls(cls.of(value), isError=True)


ToolHandler = Callable[[Message], "str | Message"]
"""Takes the arguments. A string is sent as text, a dict as structured content too, and a Result as it is.

An exception becomes a tool error, except ConnectionAbortedError, which drops the connection with no reply."""


@dataclass
class ToolCall:
    """A tools/call that reached the backend, whether or not there is such a tool."""

    name: str
    arguments: Message
    meta: Message
    era: Mode
    id: tuple[str | None, Any] = field(repr=False)
    """The session, before 2026-07-28, and the request's id."""
    cancelled: bool = False
    """The caller gave up before there was a reply. Since 2026-07-28, this is noticed only while it is held."""
    finished: bool = False
    """Its handler ran."""

    def __str__(self) -> str:
        listed = (f"{name}={shorten(show(value), 120)}" for name, value in self.arguments.items())
        return f"{self.name}({', '.join(listed)})"


class Backend(StandIn):
    """`calls` has the tool calls, `messages` every JSON-RPC message, and `requests` the HTTP beneath them.

    As with any stand-in, `failing`, `script` and `answering` make the HTTP itself misbehave.
    """

    name = "backend"
    title = "an MCP server"
    url_variable = "BACKEND_URL"

    def __init__(self, server_name: str = "backend", eras: Collection[Mode] = ("modern", "legacy")) -> None:
        self.server_name = server_name
        self.eras = eras
        self.tools: dict[str, Message] = {}
        """Each tool's entry in tools/list."""
        self.handlers: dict[str, ToolHandler] = {}
        self.methods: dict[str, Callable[[Message], Message]] = {"tools/list": self._list_tools}
        """From params to result. Add "resources/list", "prompts/get" and the like to serve them."""
        super().__init__()
        self.url += "/mcp"

    def reset(self) -> None:
        """Forget what has arrived, and let held calls go. The tools stay."""
        super().reset()
        self.messages: list[Message] = []
        self.calls: list[ToolCall] = []
        self._hold: tuple[threading.Event, Collection[str], float | None] | None = None

    def add_tool(
        self,
        name: str,
        handler: ToolHandler,
        description: str = "",
        listing: Message | None = None,
        /,
        **parameters: str | Message,
    ) -> None:
        """Serve a tool. Each parameter is a JSON type or a schema, and is required unless it has a default.

        `listing` adds to the tool's entry in tools/list, or replaces parts of it, such as `inputSchema`.
        """
        properties = {key: {"type": kind} if isinstance(kind, str) else kind for key, kind in parameters.items()}
        required = [key for key, schema in properties.items() if "default" not in schema]
        schema = {"type": "object", "properties": properties, "required": required}
        self.tools[name] = {"name": name, "description": description or name, "inputSchema": schema} | (listing or {})
        self.handlers[name] = handler

    @contextmanager
    def holding(self, *tools: str, seconds: float | None = None) -> Iterator[None]:
        """Hold calls to these tools (by default, to all) for `seconds`, until `release()` or until the block ends.

        A held call is in `calls` at once. If its caller gives up, it is `cancelled` and its handler never runs.
        """
        released = self._released = threading.Event()
        self._hold = released, tools, seconds
        try:
            yield
        finally:
            self._hold = None
            released.set()

    def respond(self, request: Request) -> Reply:
        session = request.headers.get("Mcp-Session-Id")
        if request.method == "DELETE" and session:
            self._cancel(lambda call: call.id[0] == session)
            return Reply(200, b"")
        if request.method != "POST":
            return Reply(405, b"", {"Allow": "POST, DELETE"})
        message = as_object(request.json)
        if message.get("jsonrpc") != "2.0":
            return _error(None, 400, -32600, "Not a JSON-RPC message")
        self.messages.append(message)
        method, params = str(message.get("method")), as_object(message.get("params"))
        if method == "notifications/cancelled":
            self._cancel(lambda call: call.id == (session, params.get("requestId")))
        if "id" not in message or "method" not in message:
            return Reply(202, b"")

        meta = as_object(params.get("_meta"))
        era: Mode = "modern" if f"{META}protocolVersion" in meta else "legacy"
        if era not in self.eras:
            return _error(message["id"], 400, -32600, f"This server does not speak the {era} protocol")
        if method == "tools/call":
            call = ToolCall(
                str(params.get("name")), as_object(params.get("arguments")), meta, era, (session, message["id"])
            )
            self._receive(call, request)
            if call.cancelled:
                return _error(message["id"], 200, -32800, "Request cancelled")
            result: Message | None = self._run(call)
        else:
            result = self.methods[method](params) if method in self.methods else self._greet(era, method, params)
        if result is None:
            return _error(message["id"], 404 if era == "modern" else 200, -32601, "Method not found")
        if era == "modern":
            cache = {} if method == "tools/call" else {"ttlMs": 0, "cacheScope": "private"}
            result = {"resultType": "complete"} | cache | result
        headers = {"Mcp-Session-Id": uuid.uuid4().hex} if method == "initialize" else {}
        return Reply.json({"jsonrpc": "2.0", "id": message["id"], "result": result}, headers=headers)

    def _list_tools(self, params: Message) -> Message:
        return {"tools": list(self.tools.values())}

    def _greet(self, era: Mode, method: str, params: Message) -> Message | None:
        info = {"name": self.server_name, "version": "1"}
        offered: Message = {name.partition("/")[0]: {} for name in self.methods}
        if (era, method) == ("modern", "server/discover"):
            return {"supportedVersions": [MODERN], "capabilities": offered, "_meta": {f"{META}serverInfo": info}}
        if (era, method) == ("legacy", "initialize"):
            asked = params.get("protocolVersion")
            version = asked if asked in HANDSHAKE_VERSIONS else LEGACY
            return {"protocolVersion": version, "capabilities": offered, "serverInfo": info}
        return {} if (era, method) == ("legacy", "ping") else None

    def _receive(self, call: ToolCall, request: Request) -> None:
        hold = self._hold
        self.calls.append(call)
        if hold and (not hold[1] or call.name in hold[1]):
            _wait(call, request, hold[0], hold[2])

    def _run(self, call: ToolCall) -> Result:
        if call.name not in self.handlers:
            return Result.error(f"Unknown tool: {call.name!r}")
        try:
            return Result.of(self.handlers[call.name](call.arguments))
        except ConnectionAbortedError:
            raise
        except Exception as error:
            return Result.error(f"The tool {call.name} failed: {type(error).__name__}")
        finally:
            call.finished = True

    def _cancel(self, is_meant: Callable[[ToolCall], bool]) -> None:
        for call in self.calls:
            if not call.finished and is_meant(call):
                call.cancelled = True


def _wait(call: ToolCall, request: Request, released: threading.Event, seconds: float | None) -> None:
    waited = 0.0
    while not call.cancelled and (seconds is None or waited < seconds) and not released.wait(POLL_SECONDS):
        waited += POLL_SECONDS
        # Since 2026-07-28, closing the connection is how a caller cancels over HTTP.
        if call.era == "modern" and request.hung_up():
            call.cancelled = True


def _error(request_id: object, status: int, code: int, message: str) -> Reply:
    return Reply.json({"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}}, status)
