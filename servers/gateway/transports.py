"""Open the stdio or Streamable HTTP transport that a backend's rule describes."""

import os
import sys
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from typing import Any, TextIO

import anyio
import httpx2
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from gateway import egress
from gateway.guardrails.redaction import Redactor
from gateway.policy import BackendRule, Policy

MAX_LINE_BYTES = 1_000_000


@asynccontextmanager
async def open_transport(rule: BackendRule, policy: Policy, on_exit: Callable[[], None]) -> AsyncIterator[Any]:
    async with AsyncExitStack() as stack:
        if rule.url:
            # Reading has no limit here because each call has its own deadline.
            timeout = httpx2.Timeout(policy.limits.connect_seconds, read=None)
            remote = httpx2.URL(rule.url).host not in ("127.0.0.1", "localhost", "::1")  # A proxy cannot reach these.
            http = httpx2.AsyncClient(headers=rule.headers, timeout=timeout, trust_env=remote)
            await stack.enter_async_context(http)
            yield await stack.enter_async_context(
                streamable_http_client(
                    rule.url,
                    http_client=http,
                    max_sse_event_size=2 * policy.limits.result_bytes,
                    keep_open_on_network_error=True,
                )
            )
            return
        env = {"FASTMCP_CHECK_FOR_UPDATES": "off", "FASTMCP_SHOW_SERVER_BANNER": "false"} | rule.environment()
        if rule.egress:
            env |= await stack.enter_async_context(egress.proxy(policy.sites[rule.egress]))
        program = StdioServerParameters(command=rule.command[0], args=rule.command[1:], env=env, cwd=rule.cwd)
        log = stack.enter_context(redacted_stderr(Redactor(policy.secrets(), policy.redact.patterns)))
        output, write = await stack.enter_async_context(stdio_client(program, errlog=log))
        sink, read = anyio.create_memory_object_stream[Any](16)

        async def watch() -> None:
            # Seeing the process end now means that the next call goes to a new one, instead of being lost.
            with sink, suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
                async for message in output:
                    await sink.send(message)
            on_exit()

        tasks = await stack.enter_async_context(anyio.create_task_group())
        stack.callback(tasks.cancel_scope.cancel)
        tasks.start_soon(watch)
        yield read, write


@contextmanager
def redacted_stderr(redactor: Redactor) -> Iterator[TextIO]:
    """A backend's stderr, passed on without its secrets: a host saves ours in a log file."""
    source, sink = os.pipe()

    def show(data: bytes) -> None:
        with suppress(OSError, ValueError):  # With nobody to read ours, the backend must still not block on its own.
            print(redactor.text(data.decode(errors="replace")), end="", file=sys.stderr, flush=True)

    def relay() -> None:
        held = b""  # An unfinished line may end in half a secret.
        with open(source, "rb", buffering=0) as pipe:
            while chunk := pipe.read(65536):
                lines, newline, held = (held + chunk).rpartition(b"\n")
                show(lines + newline)
                if len(held) > MAX_LINE_BYTES:
                    held = b"[A very long line is left out.] "
        show(held)

    (thread := threading.Thread(target=relay, daemon=True)).start()
    try:
        with open(sink, "w", encoding="utf-8") as file:
            yield file
    finally:
        thread.join(0.2)  # Its last words may say why it stopped.
