"""MCP's names and versions, and reading JSON that may have any shape."""

import json
from typing import Any, Literal

MODERN = "2026-07-28"
LEGACY = "2025-11-25"
META = "io.modelcontextprotocol/"
CLIENT_INFO = {"name": "mcplings", "version": "1"}

Mode = Literal["modern", "legacy"]
"""Which protocol versions are spoken: from 2026-07-28 on, or the earlier ones with the `initialize` handshake."""
Message = dict[str, Any]


def as_object(value: object) -> dict[str, Any]:
    """A server may send anything where an object belongs."""
    return value if isinstance(value, dict) else {}


def as_objects(value: object) -> list[dict[str, Any]]:
    return [as_object(item) for item in value] if isinstance(value, list) else []


def is_message(message: Message) -> bool:
    """Whether it is a request, a notification or a response. Only an error may be a response with no id."""
    if "method" in message:
        return isinstance(message["method"], str)
    return isinstance(message.get("error"), dict) or ("id" in message and ("result" in message or "error" in message))


def show(value: object) -> str:
    """A value as it looks on the wire."""
    return json.dumps(value, ensure_ascii=False, default=str)
