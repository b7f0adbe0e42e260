"""The stand-in's tokens, which are words, and the event stream that carries them."""

import json
import re
from collections.abc import Iterable

from mcplings.standins.base import Reply
from mcplings.standins.model.conversation import Json, Message, Prompt


def split(text: str) -> list[str]:
    """Pieces that join to give the text again."""
    return re.findall(r"\s*\S+|\s+", text)


def used(prompt: Prompt, said: Message) -> tuple[int, int]:
    return len(split(prompt.text)), len(split(said.text + "".join(call.arguments for call in said.calls)))


def event_stream(events: Iterable[Json], end: str = "") -> Reply:
    lines = (
        (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n" for event in events
    )
    return Reply.text("".join(lines) + end, kind="text/event-stream")
