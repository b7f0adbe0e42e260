"""A record of the tools that a person approved, and what has changed since."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from mcplings.base.errors import UsageError
from mcplings.base.files import write_atomically
from mcplings.client.protocol import show
from mcplings.client.tool import ListedTool
from mcplings.course.answers import read_text
from mcplings.review.report import Finding, found

PARTS = ("title", "description", "inputSchema", "outputSchema", "annotations")
MAX_BYTES = 2_000_000


class Pin(BaseModel):
    """It holds hashes, since a definition may quote what should not be committed."""

    format: Literal["mcplings-pin"]
    version: Literal[1]
    instructions: str
    tools: dict[str, dict[str, str]]
    """By name, the hash of each part."""

    @classmethod
    def of(cls, tools: list[ListedTool], instructions: object) -> Self:
        hashes = {
            # A list, so that a second tool of the same name is a change too.
            name: {part: _hash([tool.listing.get(part) for tool in tools if tool.name == name]) for part in PARTS}
            for name in sorted({tool.name for tool in tools})
        }
        return cls(format="mcplings-pin", version=1, instructions=_hash(instructions), tools=hashes)

    @classmethod
    def load(cls, path: Path) -> Self:
        if not path.is_file():
            raise UsageError(f"There is no pin at {path}. --save-pin makes one.")
        try:
            return cls.model_validate(json.loads(read_text(path, MAX_BYTES)))
        except (ValueError, RecursionError):
            raise UsageError(f"{path} is not a pin that this version of mcplings saved. It is left as it is.") from None

    def save(self, path: Path) -> None:
        write_atomically(path, f"{json.dumps(self.model_dump(), indent=2)}\n".encode())


def pin_findings(approved: Pin, now: Pin, tools: list[ListedTool], whole: bool) -> Iterator[Finding]:
    """`whole` says whether `tools` are all of them."""
    if now.instructions != approved.instructions:
        yield found("changed-since-pin", "The server's instructions have changed.")
    for name, tool in {tool.name: tool for tool in tools}.items():
        if name not in approved.tools:
            yield found("changed-since-pin", f"{name} is new.", show(tool.listing), tool=name)
        elif parts := [part for part in PARTS if now.tools[name][part] != approved.tools[name].get(part)]:
            evidence = f"Now: {show({part: tool.listing.get(part) for part in parts})}"
            yield found("changed-since-pin", f"{name} has changed its {' and '.join(parts)}.", evidence, tool=name)
    for name in approved.tools if whole else []:
        if name not in now.tools:
            yield found("changed-since-pin", f"{name} has gone.", tool=name, mild=True)


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
