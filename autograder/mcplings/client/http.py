"""A session with a URL: Streamable HTTP, or the older HTTP with SSE. The SDK carries the messages."""

import logging
import queue
import time
from collections.abc import AsyncIterator, Callable, Mapping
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

from mcplings.client.protocol import Message
from mcplings.client.session import Session
from mcplings.processes.pipes import MAX_OUTPUT_BYTES, MAX_OUTPUT_LINES, Trouble

LOOPBACK = ("127.0.0.1", "::1", "localhost")
CLOSING_SECONDS = 2

logging.getLogger("mcp").addHandler(logging.NullHandler())  # It would print the server's text, secrets and all.


class HttpSession(Session):
    def __init__(self, url: str, headers: Mapping[str, str], seconds: float, sse: bool = False) -> None:
        """`seconds` is the wait for each reply."""
        super().__init__()
        self.input_schemas: dict[str, Message] = {}
        """By tool. A schema says which arguments are repeated in headers."""
        self.status = 0
        """That of the last response."""
        self.challenge = ""
        """Its WWW-Authenticate header."""
        self.received = 0
        """Bytes since the last request."""
        self.error: BaseException | None = None
        """What ended the connection."""
        self._url, self._headers, self._seconds, self._sse = url, headers, seconds, sse
        self._taken = 0
        self._inbox: queue.SimpleQueue[SessionMessage | BaseException] = queue.SimpleQueue()
        self._stack = ExitStack()
        self._portal = self._stack.enter_context(start_blocking_portal())
        self._outbox, outgoing = anyio.create_memory_object_stream[SessionMessage](MAX_OUTPUT_LINES)
        self._scope: anyio.CancelScope = self._portal.start_task(self._carry, outgoing)[1]

    def close(self) -> None:
        with suppress(RuntimeError), self._stack:  # A second close finds no portal.
            self._portal.call(self._outbox.close)
            self._portal.call(lambda: setattr(self._scope, "deadline", anyio.current_time() + CLOSING_SECONDS))

    def read(self) -> None:
        while not self._inbox.empty() and not self._trouble():
            self._sort(self._inbox.get())

    def _wait_until(self, done: Callable[[], bool]) -> Trouble | None:
        end = time.monotonic() + self._seconds
        while not done():
            if trouble := self._trouble():
                return trouble
            try:
                self._sort(self._inbox.get(timeout=max(0, end - time.monotonic())))
            except queue.Empty:
                return "idle"
        return None

    def _trouble(self) -> Trouble | None:
        if self.received > MAX_OUTPUT_BYTES or self._taken >= MAX_OUTPUT_LINES:
            return "flood"
        return "ended" if self.error else None

    def _sort(self, item: SessionMessage | BaseException) -> None:
        self._taken += 1
        while isinstance(item, BaseExceptionGroup):
            item = item.exceptions[0]
        if isinstance(item, BaseException):
            self.error = item
            return
        message: Message = item.message.model_dump(by_alias=True, exclude_unset=True)
        if getattr(item.metadata, "error_type", None) is ConnectionClosedError:
            self.error = ConnectionError(message["error"]["message"])
        elif self.received <= MAX_OUTPUT_BYTES:  # Past that, it is the SDK's own report of the body that we cut.
            self._take(message)

    def _transmit(self, message: Message) -> None:
        method = message.get("method")
        headers = {} if method == "initialize" else {inbound.MCP_PROTOCOL_VERSION_HEADER: self.protocol}
        if method and "id" in message:
            self.received = self._taken = 0
            headers |= self._routing_headers(method, message["params"]) if self.mode == "modern" else {}
        outgoing = SessionMessage(
            jsonrpc_message_adapter.validate_python(message), ClientMessageMetadata(headers=headers)
        )
        with suppress(anyio.BrokenResourceError, anyio.WouldBlock):  # The inbox will say why.
            self._portal.call(self._outbox.send_nowait, outgoing)

    def _routing_headers(self, method: str, params: Message) -> dict[str, str]:
        headers = {inbound.MCP_METHOD_HEADER: method}
        if key := inbound.NAME_BEARING_METHODS.get(method):
            headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(params[key])
        if method == "tools/call":
            repeated = inbound.x_mcp_header_map(self.input_schemas.get(params["name"]))
            headers |= inbound.mcp_param_headers(repeated, params["arguments"])
        return headers

    async def _carry(self, outgoing: Any, *, task_status: Any) -> None:
        """Runs on the portal's thread until the outbox is closed."""
        url = self._url
        with anyio.CancelScope() as scope, outgoing:
            task_status.started(scope)
            try:
                client = self._client()
                if self._sse:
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
            if response.request.method == "POST" or self._sse:
                self.status, self.challenge = response.status_code, response.headers.get("WWW-Authenticate", "")
            response.stream = _Counted(response.stream, self)

        return httpx2.AsyncClient(
            headers={"Accept-Encoding": "identity", **self._headers},  # So that the count is of what we hold.
            timeout=None,
            trust_env=urlsplit(self._url).hostname not in LOOPBACK,  # A proxy cannot reach our loopback.
            event_hooks={"response": [watch]},
        )


class _Counted(httpx2.AsyncByteStream):
    """A body that ends at the limit."""

    def __init__(self, stream: Any, session: HttpSession) -> None:
        self._stream = stream
        self._session = session

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._session.received += len(chunk)
            if self._session.received > MAX_OUTPUT_BYTES:
                raise httpx2.ReadError("too much data")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
