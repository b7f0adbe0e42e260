"""A link to a URL: Streamable HTTP, or the older HTTP with SSE. The SDK carries the messages, and we read them raw."""

import itertools
import logging
import queue
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, suppress
from typing import Any
from urllib.parse import urlsplit

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared import inbound
from mcp.shared.exceptions import ConnectionClosedError
from mcp.shared.message import ClientMessageMetadata, SessionMessage
from mcp_types import jsonrpc_message_adapter

from mcplings.base.errors import UsageError
from mcplings.review.link import Breakdown, Link
from mcplings.review.target import Address
from mcplings.runner.process import MAX_OUTPUT_BYTES, MAX_OUTPUT_LINES
from mcplings.runner.session import META, MODERN, Era, Message

LOOPBACK = ("127.0.0.1", "::1", "localhost")
CLOSING_SECONDS = 2
UNREACHABLE = "Start the server, and check the port and the path. FastMCP's path is `/mcp`."

logging.getLogger("mcp").addHandler(logging.NullHandler())  # It would print the server's text, secrets and all.


class HttpLink(Link):
    def __init__(self, address: Address, era: Era, seconds: float, sse: bool = False) -> None:
        super().__init__(era, seconds)
        self.address = address
        self.sse = sse
        self.received = 0
        """Bytes since the last request."""
        self._status = ""
        self._ids = itertools.count(1)
        self._inbox: queue.SimpleQueue[SessionMessage | BaseException] = queue.SimpleQueue()
        self._stack = ExitStack()
        self._portal = self._stack.enter_context(start_blocking_portal())
        self._outbox, outgoing = anyio.create_memory_object_stream[SessionMessage](MAX_OUTPUT_LINES)
        self._scope: anyio.CancelScope = self._portal.start_task(self._carry, outgoing)[1]

    def request(self, method: str, params: Message, input_schema: Message | None = None) -> Message:
        headers = {}
        if self.era == "modern":
            envelope = {f"{META}protocolVersion": MODERN, f"{META}clientCapabilities": {}}
            params = params | {"_meta": envelope | params.get("_meta", {})}
            headers[inbound.MCP_METHOD_HEADER] = method
            if method == "tools/call":
                headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(params["name"])
                headers |= inbound.mcp_param_headers(inbound.x_mcp_header_map(input_schema), params["arguments"])
        request_id, self.received, self.progressed = next(self._ids), 0, False
        self._send({"id": request_id, "method": method, "params": params}, headers)
        end = time.monotonic() + self.seconds
        for _ in range(MAX_OUTPUT_LINES):
            message = self._receive(end)
            if "method" not in message and message.get("id") == request_id:
                return message
            self.progressed |= message.get("method") == "notifications/progress"
            if "method" in message and "id" in message:
                unknown = {"error": {"code": -32601, "message": "Method not found"}}
                self._send({"id": message["id"], **({"result": {}} if message["method"] == "ping" else unknown)})
        raise Breakdown("flood", f"sent {MAX_OUTPUT_LINES:,} messages and no reply")

    def notify(self, method: str) -> None:
        self._send({"method": method})

    def greet(self) -> None:
        try:
            super().greet()
        except Breakdown as failure:
            if self._status.startswith(("401", "403")):
                advice = "If it needs a token, pass --header 'Authorization: Bearer TOKEN'."
                raise UsageError(f"The server answered HTTP {self._status}. {advice}") from None
            if failure.kind == "refused":
                failure.evidence = f"HTTP {self._status}: {failure.evidence}"
                failure.fix = UNREACHABLE
            raise

    def stop(self) -> None:
        with suppress(RuntimeError), self._stack:  # A second stop finds no portal.
            self._portal.call(self._outbox.close)
            self._portal.call(lambda: setattr(self._scope, "deadline", anyio.current_time() + CLOSING_SECONDS))

    def _send(self, message: Message, headers: dict[str, str] | None = None) -> None:
        headers = dict(headers or {})
        if message.get("method") != "initialize":
            headers[inbound.MCP_PROTOCOL_VERSION_HEADER] = self.protocol
        parsed = jsonrpc_message_adapter.validate_python({"jsonrpc": "2.0", **message})
        with suppress(anyio.BrokenResourceError, anyio.WouldBlock):  # The inbox will say why.
            self._portal.call(self._outbox.send_nowait, SessionMessage(parsed, ClientMessageMetadata(headers=headers)))

    def _receive(self, end: float) -> Message:
        try:
            item = self._inbox.get(timeout=max(0, end - time.monotonic()))
        except queue.Empty:
            raise Breakdown("hang", f"had not replied after {self.seconds:g} seconds") from None
        if self.received > MAX_OUTPUT_BYTES:
            raise Breakdown("flood", f"sent more than {MAX_OUTPUT_BYTES // 1_000_000} MB in reply to one request")
        while isinstance(item, BaseExceptionGroup):
            item = item.exceptions[0]
        if isinstance(item, httpx2.ConnectError):
            raise Breakdown("ended", "could not be reached", f"{type(item).__name__}: {item}", UNREACHABLE)
        if isinstance(item, BaseException):
            raise Breakdown("ended", "broke the connection off", f"{type(item).__name__}: {item}")
        message: Message = item.message.model_dump(by_alias=True, exclude_unset=True)
        if getattr(item.metadata, "error_type", None) is ConnectionClosedError:
            raise Breakdown("ended", "broke the connection off", message["error"]["message"])
        return message

    async def _carry(self, outgoing: Any, *, task_status: Any) -> None:
        """Runs on the portal's thread until the outbox is closed."""
        url = self.address.label
        with anyio.CancelScope() as scope, outgoing:
            task_status.started(scope)
            try:
                client = self._client()
                if self.sse:
                    transport: Any = sse_client(url, httpx_client_factory=lambda **_: client, max_sse_event_size=None)  # type: ignore[arg-type]
                else:
                    transport = streamable_http_client(url, http_client=client, max_sse_event_size=None)
                try:
                    async with transport as (incoming, write), anyio.create_task_group() as tasks:
                        tasks.start_soon(self._deliver, incoming)
                        async for message in outgoing:
                            await write.send(message)
                        tasks.cancel_scope.cancel()
                finally:
                    await client.aclose()
            except Exception as error:
                self._inbox.put(error)

    async def _deliver(self, incoming: Any) -> None:
        async for item in incoming:
            self._inbox.put(item)
        self._inbox.put(EOFError("the stream of replies has ended"))

    def _client(self) -> httpx2.AsyncClient:
        async def watch(response: httpx2.Response) -> None:
            if response.request.method == "POST" or self.sse:
                self._status = f"{response.status_code} {httpx2.codes.get_reason_phrase(response.status_code)}"
            response.stream = _Counted(response.stream, self)

        return httpx2.AsyncClient(
            headers={"Accept-Encoding": "identity", **self.address.headers},  # So that the count is of what we hold.
            timeout=None,
            trust_env=urlsplit(self.address.label).hostname not in LOOPBACK,  # A proxy cannot reach our loopback.
            event_hooks={"response": [watch]},
        )


class _Counted(httpx2.AsyncByteStream):
    """A body that ends at the limit."""

    def __init__(self, stream: Any, link: HttpLink) -> None:
        self._stream = stream
        self._link = link

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._link.received += len(chunk)
            if self._link.received > MAX_OUTPUT_BYTES:
                raise httpx2.ReadError("too much data")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
