"""What a model may say, with all the freedom that the API leaves it. Give a Message to `model.play`."""

import json
from random import Random
from typing import Any

from mcplings.checking.choices import Generator, several
from mcplings.checking.generators import nested, texts
from mcplings.standins.model import Message, ToolCall

AROUND_JSON = (
    *("{}", "\n {} \n", "```json\n{}\n```", "```\n{}\n```"),
    *("Here it is: {}", "{}\nI hope that helps.", "Sure!\n```json\n{}\n```\nAnything else?"),
)
NOT_OBJECTS = ('{"city": "Os', "[]", '["Oslo"]', '"Oslo"', "7", "null", "true", "{'city': 'Oslo'}", "city=Oslo")
"""Arguments, or a reply, that are not a JSON object."""


def json_text(rng: Random, data: Any) -> str:
    """The value in any layout and order of keys, with or without \\u escapes."""
    data = rng.choice([data, nested.reordered(data)])
    layouts: list[dict[str, Any]] = [{}, {"indent": 2}, {"separators": (",", ":")}]
    return json.dumps(data, ensure_ascii=rng.choice([False, True]), **rng.choice(layouts))


def json_in_prose(rng: Random, data: Any) -> str:
    """The value, perhaps with words or a code fence around it."""
    return rng.choice(AROUND_JSON).format(json_text(rng, data))


def tool_call(rng: Random, tool: str, arguments: dict[str, Any]) -> ToolCall:
    return ToolCall(tool, json_text(rng, arguments))


def broken_call(rng: Random, tool: str) -> ToolCall:
    return ToolCall(tool, rng.choice(NOT_OBJECTS))


def with_calls(rng: Random, call: Generator[ToolCall], most: int = 3) -> Message:
    """One call or more, with or without text beside them. The same call may come twice."""
    calls = several(rng, call, 1, most)
    again = calls[:1] if len(calls) < most and rng.randint(0, 3) == 3 else []
    return Message("assistant", rng.choice(["", f"Let me look up {texts.word(rng)}."]), (*calls, *again))


def prose(rng: Random, count: int) -> str:
    """Exactly so many words, all different, with any white space between them."""
    stem, spaces = texts.word(rng), several(rng, lambda rng: rng.choice(texts.SPACES), 1, 4)
    return "".join(f"{stem}{number}{spaces[number % len(spaces)]}" for number in range(count)).rstrip()
