"""A transport that notes each JSON-RPC message on its way to or from the real one."""

from collections.abc import AsyncGenerator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any, Self

from fastmcp.client.transports import ClientTransport
from fastmcp.client.transports.base import TransportOptions
from mcp import ClientSession
from mcp.shared.message import SessionMessage


class Wiretap(ClientTransport):
    def __init__(self, transport: ClientTransport) -> None:
        self.transport = transport
        self.legacy_only = transport.legacy_only
        self.messages: list[tuple[bool, dict[str, Any]]] = []
        """Whether the client sent it, and the message."""

    @asynccontextmanager
    async def connect_session(
        self, *, transport_options: TransportOptions | None = None, **session_kwargs: Any
    ) -> AsyncGenerator[ClientSession, None]:
        options = transport_options or TransportOptions()

        def tapped(read_stream: Any, write_stream: Any, **kwargs: Any) -> ClientSession:
            streams: Any = _Stream(read_stream, self._noter(False)), _Stream(write_stream, self._noter(True))
            return options.session_class(*streams, **kwargs)

        ours = replace(options, session_class=tapped)  # type: ignore[arg-type]
        async with self.transport.connect_session(transport_options=ours, **session_kwargs) as session:
            yield session

    def _noter(self, from_client: bool) -> Callable[[object], None]:
        def note(item: object) -> None:
            if isinstance(item, SessionMessage):  # A line that is not JSON-RPC arrives as an exception.
                self.messages.append(
                    (from_client, item.message.model_dump(mode="json", by_alias=True, exclude_unset=True))
                )

        return note


class _Stream:
    """Either end of a session."""

    def __init__(self, stream: Any, note: Callable[[object], None]) -> None:
        self.stream, self.note = stream, note

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    async def send(self, item: object) -> None:
        self.note(item)
        await self.stream.send(item)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> object:
        item = await anext(self.stream)
        self.note(item)
        return item

    async def __aenter__(self) -> Self:
        await self.stream.__aenter__()
        return self

    async def __aexit__(self, *details: object) -> Any:
        return await self.stream.__aexit__(*details)
