"""Serve the gateway over stdio or Streamable HTTP."""

import asyncio
import os
import socket
import stat
import sys
from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import urlsplit

import uvicorn
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings

from gateway.authentication import Authentication
from gateway.server import Front


async def serve_stdio(front: Front) -> None:
    # The SDK reads and writes through threads, which is a large part of the time of a call.
    pipes: Any = await Pipes.open() if Pipes.usable() else None
    async with stdio_server(pipes, pipes) as (read, write):
        await front.run(read, write, front.create_initialization_options())


class Pipes:
    """Stdin and stdout on the event loop, in the shape that stdio_server expects of a file."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.WriteTransport) -> None:
        self.reader, self.writer = reader, writer

    @staticmethod
    def usable() -> bool:
        kinds = {stat.S_IFMT(os.fstat(descriptor).st_mode) for descriptor in (0, 1)}
        # Opening a pipe makes it non-blocking, which the backends do not expect of the stderr they share.
        separate = not os.path.sameopenfile(1, 2) and not os.path.sameopenfile(0, 1)
        return sys.platform != "win32" and kinds <= {stat.S_IFIFO, stat.S_IFSOCK} and separate

    @classmethod
    async def open(cls) -> "Pipes":
        loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(limit=sys.maxsize)
        await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin)
        writer, _ = await loop.connect_write_pipe(asyncio.Protocol, sys.stdout)
        return cls(reader, writer)

    async def __aiter__(self) -> AsyncIterator[str]:
        async for line in self.reader:
            yield line.decode(errors="replace")

    async def write(self, text: str) -> None:
        self.writer.write(text.encode())

    async def flush(self) -> None:
        while self.writer.get_write_buffer_size() and not self.writer.is_closing():
            await asyncio.sleep(0.001)


async def serve_http(front: Front, listener: socket.socket) -> None:
    config = uvicorn.Config(http_app(front), log_level="warning", timeout_graceful_shutdown=2)
    await uvicorn.Server(config).serve([listener])


def http_app(front: Front) -> Authentication:
    policy = front.gateway.policy
    hosts = ["127.0.0.1:*", "localhost:*", "[::1]:*"]
    origins = [f"http://{host}" for host in hosts]
    if policy.oauth:  # A proxy that adds TLS passes on the public name.
        public = urlsplit(policy.oauth.audience)
        hosts, origins = [*hosts, public.netloc], [*origins, f"{public.scheme}://{public.netloc}"]
    security = TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)
    # JSON may spell one byte as six, and a call near the limit should get the guardrail's own refusal.
    app = front.streamable_http_app(
        max_request_body_size=6 * policy.limits.argument_bytes + 65536, transport_security=security
    )
    return Authentication(app, policy)
