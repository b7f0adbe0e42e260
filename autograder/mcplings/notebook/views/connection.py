"""A client for a view, and one plain message when there is no server to talk to."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastmcp import Client
from fastmcp.client.transports import ClientTransport, StdioTransport, infer_transport
from mcp_types import Tool

from mcplings.base.errors import McplingsError, UsageError, unknown
from mcplings.notebook.views.output import brief
from mcplings.notebook.views.stopping import stoppable
from mcplings.verdict.text import printable

CONNECT_SECONDS = 90
CALL_SECONDS = 120


class NoAnswer(McplingsError):
    """The server did not start, went away, or took too long."""


def transport_of(target: Any) -> ClientTransport:
    try:
        transport: ClientTransport = infer_transport(target)
    except (ValueError, OSError):
        raise UsageError(
            f"{brief(repr(target))} is not a server. Give a FastMCP object, `stdio(path)` or a URL."
        ) from None
    if transport is not target and isinstance(transport, StdioTransport):
        transport.keep_alive = False  # Nobody else holds it, so nobody else could stop its process.
    return transport


async def _ignore(*_: object) -> None:
    """FastMCP's own handlers would write the server's log into the cell."""


@asynccontextmanager
async def connect(
    transport: ClientTransport, options: dict[str, Any], through: ClientTransport | None = None
) -> AsyncIterator[Client[Any]]:
    """`options` are those of FastMCP's Client. `through` is a wrapper of the transport."""
    defaults: dict[str, Any] = {"timeout": CALL_SECONDS, "init_timeout": CONNECT_SECONDS}
    client = Client(through or transport, **(defaults | {"log_handler": _ignore} | options))
    try:
        with stoppable("Stopped before the server had answered."):
            async with client:
                yield client
    except McplingsError:
        raise
    except Exception as error:
        raise NoAnswer(printable(f"No answer from the server: {_cause(error)}.{_last_words(transport)}")) from None


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    text = str(error).removeprefix("Client failed to connect:").strip().rstrip(".")
    return brief(text or type(error).__name__, 300)


def _last_words(transport: ClientTransport) -> str:
    log = getattr(transport, "log_file", None)
    written = log.read_text(encoding="utf-8", errors="replace") if isinstance(log, Path) and log.exists() else ""
    if lines := written.strip().splitlines():
        return f" The last line of its stderr: {brief(lines[-1], 300)}"
    return " Is it running at that address? If it needs a token, pass `auth=`." if hasattr(transport, "url") else ""


def find_tool(tools: list[Tool], name: str | None) -> Tool:
    """The tool of this name, or the first."""
    if not tools:
        raise UsageError("This server has no tools. Did the cell with `@mcp.tool` run?")
    for tool in tools:
        if name in (None, tool.name):
            return tool
    raise unknown("tool", str(name), (tool.name for tool in tools))


def as_arguments(arguments: object) -> dict[str, Any]:
    """The arguments as JSON carries them."""
    if not isinstance(arguments, dict):
        raise UsageError(f'The arguments must be a dict, as in {{"city": "Oslo"}}, not {brief(repr(arguments))}.')
    try:
        carried: dict[str, Any] = json.loads(json.dumps(arguments, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise UsageError(f"The arguments cannot be sent as JSON: {error}.") from None
    return carried
