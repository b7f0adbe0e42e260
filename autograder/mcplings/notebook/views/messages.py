"""The JSON-RPC messages of one call, as a sequence between client and server."""

from dataclasses import dataclass
from typing import Any

from fastmcp import Client
from mcp_types.version import LATEST_HANDSHAKE_VERSION, LATEST_MODERN_VERSION

from mcplings.base.errors import UsageError
from mcplings.notebook.html import render
from mcplings.notebook.views.connection import as_arguments, connect, find_tool, transport_of
from mcplings.notebook.views.output import as_call, brief, clip, compact, pretty, show
from mcplings.notebook.views.result import call
from mcplings.notebook.views.wiretap import Wiretap

MODES = {LATEST_MODERN_VERSION: "auto", "modern": "auto", LATEST_HANDSHAKE_VERSION: "legacy", "legacy": "legacy"}
MAX_MESSAGES = 60
MAX_STRING = 500


@dataclass(frozen=True)
class Message:
    from_client: bool
    kind: str
    """A request, a response or a notification."""
    title: str
    id: str
    gist: str
    json: str
    failed: bool = False

    def __str__(self) -> str:
        route = "client → server" if self.from_client else "client ← server"
        return "  ".join(filter(None, [route, self.title, self.id, self.gist]))


async def show_messages(
    target: Any,
    tool: str,
    arguments: dict[str, Any] | None = None,
    era: str = LATEST_MODERN_VERSION,
    **client_options: Any,
) -> None:
    """Connect, list the tools and call one, and show every message that this took."""
    if era not in MODES:
        raise UsageError(f"`era=` cannot be {era!r}. Choose one of: {', '.join(map(repr, MODES))}.")
    transport, sent = transport_of(target), as_arguments({} if arguments is None else arguments)
    Client(transport, auth=client_options.pop("auth", None))  # This gives it to the real transport, behind the tap.
    tap = Wiretap(transport)
    async with connect(transport, client_options | {"mode": MODES[era]}, through=tap) as client:
        find_tool(await client.list_tools(), tool)
        await call(client, tool, sent)
        version = client.protocol_version
    heading = f"{len(tap.messages)} messages, protocol {version}"
    if MODES[era] == "auto" and version != LATEST_MODERN_VERSION:
        heading += f" (the server does not speak {LATEST_MODERN_VERSION})"
    kept = tap.messages
    if len(kept) > MAX_MESSAGES:
        kept = kept[: MAX_MESSAGES - 1] + kept[-1:]
        heading += f". Shown: the first {MAX_MESSAGES - 1} and the last"
    messages = [describe(*message) for message in kept]
    show(render("messages", heading=heading, messages=messages), "\n".join([heading, *map(str, messages)]))


def describe(from_client: bool, message: dict[str, Any]) -> Message:
    number = f"id {compact(message['id'])}" if "id" in message else ""
    failed = "error" in message or bool(message.get("result", {}).get("isError"))
    if "method" in message:
        kind, title = "request" if number else "notification", message["method"]
        gist = _asks(title, message.get("params") or {})
    elif "error" in message:
        kind, title, gist = "response", f"error {message['error']['code']}", message["error"]["message"]
    else:
        kind, title, gist = "response", "result, isError" if failed else "result", _answers(message["result"])
    return Message(from_client, kind, brief(title), number, brief(gist), clip(pretty(_shorten(message), 90)), failed)


def _asks(method: str, params: dict[str, Any]) -> str:
    match method, params:
        case "tools/call", {"name": name, **rest}:
            answers = " with the answers" if rest.get("inputResponses") else ""
            return as_call(name, rest.get("arguments") or {}) + answers
        case "notifications/progress", {"progress": int() | float() as done, **rest}:
            total = f" of {rest['total']:g}" if isinstance(rest.get("total"), int | float) else ""
            return f"{done:g}{total} {rest.get('message') or ''}"
        case "notifications/message", {"level": level, "data": {"msg": text}} | {"level": level, "data": text}:
            return f"{level}: {text}"
        case _, {"protocolVersion": text} | {"message": text}:
            return str(text)
    return ""


def _answers(result: dict[str, Any]) -> str:
    match result:
        case {"resultType": "input_required"}:
            return "input_required: the server has a question"
        case {"tools": list(tools)}:
            return f"tools: {', '.join(str(tool.get('name')) for tool in tools)}"
        case {"content": list(blocks)}:
            return " ".join(str(block.get("text", f"[{block.get('type')}]")) for block in blocks)
        case {"supportedVersions": list(versions)}:
            return f"speaks {', '.join(map(str, versions))}"
        case {"protocolVersion": version}:
            return f"speaks {version}"
    return compact(result)


def _shorten(value: Any) -> Any:
    """An image is a very long string, and would hide the rest of its message."""
    if isinstance(value, dict):
        return {key: _shorten(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_shorten(item) for item in value]
    return clip(value, MAX_STRING) if isinstance(value, str) else value
