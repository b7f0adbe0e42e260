"""A loopback HTTP proxy that holds a backend to its allowed hosts.

The gateway sees the URL in a call's arguments, but not where that URL redirects. A backend that is
given this proxy asks it for every connection, so each hop is checked.
"""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from urllib.parse import urlsplit, urlunsplit

import anyio
from anyio.abc import ByteReceiveStream, ByteStream, SocketAttribute
from anyio.streams.buffered import BufferedByteReceiveStream

from gateway.call import Refusal
from gateway.guardrails import domains

log = logging.getLogger("gateway")
BROKEN = (OSError, anyio.BrokenResourceError, anyio.ClosedResourceError)
REPLACED_HEADERS = ("connection:", "proxy-", "host:")


@asynccontextmanager
async def proxy(sites: domains.Sites) -> AsyncIterator[dict[str, str]]:
    """Serve the proxy, and yield the environment variables that point a program at it."""
    async with (
        await anyio.create_tcp_listener(local_host="127.0.0.1") as listener,
        anyio.create_task_group() as tasks,
    ):
        tasks.start_soon(listener.serve, partial(serve, sites))
        url = f"http://127.0.0.1:{listener.extra(SocketAttribute.local_port)}"
        names = ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
        yield dict.fromkeys(names, url) | {"NODE_USE_ENV_PROXY": "1"}
        tasks.cancel_scope.cancel()


async def serve(sites: domains.Sites, client: ByteStream) -> None:
    async with client:
        with suppress(*BROKEN, ValueError, anyio.IncompleteRead, anyio.DelimiterNotFound):
            incoming = BufferedByteReceiveStream(client)
            request, *headers = (await incoming.receive_until(b"\r\n\r\n", 65536)).decode("latin-1").split("\r\n")
            method, target, version = request.split(" ")
            try:
                host, port = domains.check(f"https://{target}" if method == "CONNECT" else target, sites)
            except Refusal as refusal:
                log.warning("A backend's connection was refused: %s", refusal)
                await client.send(f"HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n{refusal}".encode())
                return
            async with await anyio.connect_tcp(host, port) as site:
                if method == "CONNECT":
                    await client.send(b"HTTP/1.1 200 OK\r\n\r\n")
                else:
                    # One request for each connection, so that the next one is checked too.
                    url = urlsplit(target)
                    lines = [f"{method} {urlunsplit(('', '', url.path or '/', url.query, ''))} {version}"]
                    lines += [line for line in headers if not line.lower().startswith(REPLACED_HEADERS)]
                    lines += [f"Host: {url.netloc}", "Connection: close", "", ""]
                    await site.send("\r\n".join(lines).encode("latin-1"))
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(copy, incoming, site, tasks.cancel_scope)
                    tasks.start_soon(copy, site, client, tasks.cancel_scope)


async def copy(source: ByteReceiveStream, sink: ByteStream, both_ways: anyio.CancelScope) -> None:
    with suppress(*BROKEN):
        async for chunk in source:
            await sink.send(chunk)
    both_ways.cancel()
