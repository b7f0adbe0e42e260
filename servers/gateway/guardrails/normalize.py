"""Guardrail 6, second half: redact a result, and only then cut it to size."""

from typing import Any

from gateway.call import Refusal
from gateway.guardrails.redaction import Redactor

Result = dict[str, Any]
"""A tool result as it is on the wire."""

MIN_SHARE = 200


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise Refusal(
            "normalize",
            f"The tool ran, but its result is {size:,} bytes; the limit is {limit:,}. Ask for less.",
        )


def redact(result: Result, redactor: Redactor) -> Result:
    clean = result | {"content": [redact_block(block, redactor) for block in result["content"]]}
    return clean | {part: redactor.json(result[part]) for part in ("structuredContent", "_meta") if part in result}


def redact_block(block: dict[str, Any], redactor: Redactor) -> dict[str, Any]:
    clean = {}
    for name, value in block.items():
        if name == "resource":
            clean[name] = redact_block(value, redactor)
        elif name in ("type", "data", "blob"):  # A chance match in base64 would corrupt an image.
            clean[name] = value
        else:
            clean[name] = redactor.json(value)
    return clean


def truncate(result: Result, limit: int) -> Result:
    """Text blocks share the limit. In structured content, each string has it to itself."""
    lengths = sorted(len(block.get("resource", block).get("text", "")) for block in result["content"])
    share = left = limit
    for index, length in enumerate(lengths):  # Short blocks stay whole, and leave more for the long ones.
        share = left // (len(lengths) - index)
        if length > share:
            break
        left -= length
    short = result | {"content": [cut_block(block, max(share, MIN_SHARE)) for block in result["content"]]}
    if "structuredContent" in result:
        short["structuredContent"] = cut_strings(result["structuredContent"], limit)
    return short


def cut_block(block: dict[str, Any], limit: int) -> dict[str, Any]:
    if "resource" in block:
        return block | {"resource": cut_block(block["resource"], limit)}
    return block | {"text": cut(block["text"], limit)} if "text" in block else block


def cut_strings(value: Any, limit: int) -> Any:
    if isinstance(value, list):
        return [cut_strings(item, limit) for item in value]
    if isinstance(value, dict):
        return {name: cut_strings(item, limit) for name, item in value.items()}
    return cut(value, limit) if isinstance(value, str) else value


def cut(text: str, limit: int) -> str:
    """Keep the head and the tail: a log says what it is at the top, and what went wrong at the bottom."""
    if len(text) <= limit:
        return text
    keep = (limit - 50) // 2  # The mark counts towards the limit.
    return f"{text[:keep]}\n[... {len(text) - 2 * keep:,} characters truncated ...]\n{text[-keep:]}"
