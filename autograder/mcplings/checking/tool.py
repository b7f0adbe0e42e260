"""A listed tool, and what a check may expect of it."""

from typing import Any

from mcplings.client.protocol import show
from mcplings.client.tool import ListedTool, properties, required, types
from mcplings.runner.failure import Failure

__all__ = ["Tool", "properties", "required", "types"]


class Tool(ListedTool):
    def expect(self, holds: object, expected: str, next_step: str, received: Any = None) -> None:
        """`received` is the part of the listing to show; by default, the input schema."""
        if not holds:
            part = self.input_schema if received is None else received
            shown = part if isinstance(part, str) else show(part)
            raise Failure(sent="tools/list", received=f"{self.name}: {shown}", expected=expected, next_step=next_step)
