"""Which calls may run: those that the host's owner allowed beforehand, and those that a person approves now."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Collection
from fnmatch import fnmatchcase
from typing import Any

from fastmcp.client.elicitation import ElicitResult

from agent.keys import without_keys
from agent.trace import printable

Ask = Callable[[str], Awaitable[bool]]
"""Shows a person the whole of a question, and gives whether they said yes."""


class Permission:
    """`allowed` holds names or patterns, such as "weather__*". With nobody to `ask`, any other call is refused.

    A server's `readOnlyHint` counts for nothing here, since any server can claim it.
    """

    def __init__(self, ask: Ask | None = None, allowed: Collection[str] = ()) -> None:
        self._ask = ask
        self._allowed = [allowed] if isinstance(allowed, str) else allowed  # Letter by letter, "*" would allow all.
        self._one_question = asyncio.Lock()

    async def granted(self, tool: str, arguments: dict[str, Any]) -> bool:
        if any(fnmatchcase(tool, pattern) for pattern in self._allowed):
            return True
        return await self._agrees(f"Run {tool}?\n{json.dumps(without_keys(arguments), indent=2, ensure_ascii=False)}")

    async def answer_form(
        self, server: str, message: str, response_type: Any, params: Any, context: Any
    ) -> ElicitResult[Any]:
        """For a server's own yes-or-no question, such as the gateway's. Any other form is declined."""
        fields = getattr(params, "requested_schema", {}).get("properties", {})
        is_yes_or_no = [field.get("type") for field in fields.values()] == ["boolean"]
        if is_yes_or_no and await self._agrees(f"The server {server} asks:\n{message}"):
            return ElicitResult(action="accept", content=dict.fromkeys(fields, True))
        return ElicitResult(action="decline")

    async def _agrees(self, question: str) -> bool:
        async with self._one_question:
            return self._ask is not None and await self._ask(printable(without_keys(question)))
