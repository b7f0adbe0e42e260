"""A listed tool, and what a check may expect of it."""

from mcplings.checking.failure import Failure, Observation, Tagged, tags_of
from mcplings.client.protocol import show
from mcplings.client.tool import ListedTool


class Tool(ListedTool, Observation):
    sent = "tools/list"

    def failure(self, expected: str, next_step: str, received: object = None) -> Failure:
        """`received` is the part of the listing to show; by default, the input schema."""
        part = self.input_schema if received is None else received
        shown = Tagged(f"{self.name}: {part if isinstance(part, str) else show(part)}")
        shown.tags = tags_of(part)
        return super().failure(expected, next_step, shown)
