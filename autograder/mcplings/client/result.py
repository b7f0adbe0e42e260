"""The reply to one tool call."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from mcplings.client.protocol import Message, as_object, as_objects, show

PYDANTIC_CLUTTER = re.compile(r"\n +For further information visit https://errors\.pydantic\.dev/\S*")
TRACEBACK = re.compile(r'Traceback \(most recent call last\)|File "[^"]+", line \d+')


@dataclass
class CallResult:
    sent: str
    reply: Message

    @property
    def result(self) -> Message:
        return as_object(self.reply.get("result"))

    @property
    def is_error(self) -> bool:
        return self.result.get("isError") is True

    @property
    def content(self) -> list[Message]:
        return as_objects(self.result.get("content"))

    @property
    def text(self) -> str:
        return "\n".join(str(block.get("text")) for block in self.content if block.get("type") == "text")

    @property
    def structured(self) -> Any:
        return self.result.get("structuredContent")

    @property
    def data(self) -> Any:
        """The tool's value, whether it came as structured content, as JSON text or as plain text."""
        value = self.structured
        if isinstance(value, dict) and list(value) == ["result"]:  # How FastMCP wraps what is not an object.
            value = value["result"]
        elif value is None:
            value = self.text
        if isinstance(value, str):
            with suppress(ValueError, RecursionError):
                return json.loads(value)
        return value

    @property
    def summary(self) -> str:
        if "result" not in self.reply:
            return f"a protocol error: {show(self.reply.get('error'))}"
        if self.is_error:
            return f"a tool error: {PYDANTIC_CLUTTER.sub('', self.text)}"
        others = "".join(f" [{block.get('type')}]" for block in self.content if block.get("type") != "text")
        return f"a successful result: {show(self.data) if self.text or self.structured else '(nothing)'}{others}"
