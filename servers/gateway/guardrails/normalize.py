"""Guardrail 6, second half: redact a result, and only then cut it to size."""

import base64
import json
from contextlib import suppress
from typing import Any

from jsonschema.protocols import Validator
from referencing.exceptions import Unresolvable

from gateway.call import Refusal
from gateway.guardrails import truncation
from gateway.guardrails.redaction import MARK, Redactor

Result = dict[str, Any]
"""A tool result as it is on the wire."""

# So that a string which is whole as a text block is whole in structured content too, beside a few other fields.
ROOM_FOR_FIELDS = 1000
BLOCK_CHARS, FREE_BLOCKS = 40, 50
BINARY = ("type", "data", "blob")


def check_size(size: int, limit: int, outcome: str = "The tool ran") -> None:
    if size > limit:
        raise Refusal(
            "normalize",
            f"{outcome}, but its result is {size:,} bytes; the limit is {limit:,}. Ask for less.",
        )


def redact(result: Result, redactor: Redactor) -> Result:
    clean = {part: redactor.json(result[part]) for part in ("structuredContent", "_meta") if part in result}
    blocks, structured = result["content"], result.get("structuredContent")
    # The text is often the structured content over again. Searching that once is enough, unless a pattern spans fields.
    if (
        structured
        and len(blocks) == 1
        and blocks[0].keys() == {"type", "text"}
        and is_json_of(blocks[0]["text"], structured)
    ):
        text = blocks[0]["text"]
        if clean["structuredContent"] != structured:
            text = json.dumps(clean["structuredContent"], ensure_ascii=False)
        if not redactor.knows_one_in(text):
            return result | clean | {"content": [{"type": "text", "text": text}]}
    return result | clean | {"content": [redact_block(block, redactor) for block in blocks]}


def is_json_of(text: str, value: Any) -> bool:
    try:
        return bool(json.loads(text) == value)
    except (ValueError, RecursionError):
        return False


def redact_block(block: dict[str, Any], redactor: Redactor) -> dict[str, Any]:
    with suppress(KeyError, ValueError):  # A blob is often a text file. A mark inside it would not be seen again.
        if redactor.spans(base64.b64decode(block["resource"]["blob"]).decode()):
            return {"type": "text", "text": f"A file is left out, since it holds a secret: {MARK}"}
    clean = {}
    for name, value in block.items():
        if name == "resource":
            clean[name] = redact_block(value, redactor)
        elif name in BINARY:  # A chance match in base64 would corrupt an image.
            clean[name] = value
        else:
            clean[name] = redactor.json(value)
    return clean


def truncate(result: Result, limit: int) -> Result:
    """The content, the structured content and `_meta` each get the limit. Images and audio do not count."""
    short = result | {"content": cut_blocks(result["content"], limit)}
    for part in ("structuredContent", "_meta"):
        if part in result:
            left_out: list[str] = []
            short[part] = truncation.shrink(result[part], limit + ROOM_FOR_FIELDS, left_out, part)
            if left_out:  # A shorter list looks like a whole one, and its schema may leave no room for a mark.
                short = with_notice(short, truncation.cut("\n".join(left_out), ROOM_FOR_FIELDS))
    return short


def fit_schema(result: Result, schema: Validator | None, altered: bool) -> Result:
    """A host rejects a result whose structured content breaks the schema. An error needs none, so it gets through."""
    with suppress(Unresolvable):
        if schema and "structuredContent" in result and not schema.is_valid(result["structuredContent"]):
            if result.get("isError") and not altered:
                return result
            rest = {name: part for name, part in result.items() if name != "structuredContent"}
            cause = "Once redacted and cut to size, it" if altered else "It"
            notice = f"The tool ran, but its structured content is left out. {cause} breaks the tool's output schema."
            return with_notice(rest, notice) | {"isError": True}
    return result


def with_notice(result: Result, text: str) -> Result:
    return result | {"content": [*result["content"], {"type": "text", "text": text}]}


def cut_blocks(blocks: list[dict[str, Any]], limit: int) -> list[dict[str, Any]]:
    sizes = [sum(map(truncation.size, cuttable(block))) + BLOCK_CHARS for block in blocks]
    # Each block costs a little, or a result could be any number of empty ones. The first few are free.
    kept, share = truncation.divide(sizes, limit + BLOCK_CHARS * min(len(blocks), FREE_BLOCKS))
    short = [cut_block(blocks[index], share - BLOCK_CHARS) if sizes[index] > share else blocks[index] for index in kept]
    if missing := len(blocks) - len(kept):
        short.insert((len(kept) + 1) // 2, {"type": "text", "text": truncation.mark(missing, "blocks")})
    return short


def cuttable(block: dict[str, Any]) -> list[Any]:
    parts = [value for name, value in block.items() if name not in (*BINARY, "resource")]
    return parts + cuttable(block["resource"]) if "resource" in block else parts


def cut_block(block: dict[str, Any], limit: int) -> dict[str, Any]:
    short = {}
    for name, value in block.items():
        if name == "resource":
            short[name] = cut_block(value, limit)
        else:
            short[name] = value if name in BINARY else truncation.shrink(value, limit, [], name)
    return short
