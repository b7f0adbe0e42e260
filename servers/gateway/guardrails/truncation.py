"""Cut text and JSON to a size, keeping both ends and saying what is left out."""

import re
from typing import Any

MIN_SHARE = 200
MARK = re.compile(r"\.\.\. [\d,]+ (?:characters|items|fields|blocks)(?: of \S+)? truncated \.\.\.")


def mark(count: int, what: str) -> str:
    return f"[... {count:,} {what} truncated ...]"


def cut(text: str, limit: int) -> str:
    """Keep the head and the tail: a log says what it is at the top, and what went wrong at the bottom."""
    if len(text) <= limit:
        return text
    keep = max((limit - 50) // 2, 1)  # The mark counts towards the limit.
    return f"{text[:keep]}\n{mark(len(text) - 2 * keep, 'characters')}\n{text[-keep:]}"


def cut_strings(value: Any, limit: int) -> Any:
    if isinstance(value, list):
        return [cut_strings(item, limit) for item in value]
    if isinstance(value, dict):
        return {name: cut_strings(item, limit) for name, item in value.items()}
    return cut(value, limit) if isinstance(value, str) else value


def size(value: Any) -> int:
    """About the length of the value as JSON, and never more."""
    if isinstance(value, list):
        return 1 + len(value) + sum(map(size, value))
    if isinstance(value, dict):
        return 1 + sum(len(name) + 4 + size(item) for name, item in value.items())
    return len(str(value))


def shrink(value: Any, limit: int, left_out: list[str], where: str) -> Any:
    """The value in the same shape, within the limit. Each list or object that lost members is told in `left_out`."""
    if size(value) <= limit or not isinstance(value, str | list | dict):
        return value
    if isinstance(value, str):
        return cut(value, limit)
    is_list = isinstance(value, list)
    names: list[Any] = list(range(len(value)) if is_list else value)
    labels = [1 if is_list else len(name) + 4 for name in names]
    sizes = [label + size(value[name]) for label, name in zip(labels, names, strict=True)]
    # Fewer whole rows are of more use than many broken ones. An object's fields are all kept if they can be.
    kept, share = divide(sizes, limit - 1, least=limit // 4 if is_list else MIN_SHARE)
    kept = [index for index in kept if labels[index] < share or sizes[index] <= share]
    if missing := len(names) - len(kept):
        left_out.append(mark(missing, f"{'items' if is_list else 'fields'} of {where}"))
    short = {
        names[index]: shrink(value[names[index]], share - labels[index], left_out, f"{where}.{names[index]}")
        for index in kept
    }
    return list(short.values()) if is_list else short


def divide(sizes: list[int], limit: int, least: int = MIN_SHARE) -> tuple[list[int], int]:
    """Which parts to keep, taken from both ends in turn, and the size to which the long ones are cut."""
    least = min(max(least, MIN_SHARE), limit)
    count, left = 0, limit
    while count < len(sizes):
        left -= min(sizes[-(count + 1) // 2 if count % 2 else count // 2], least)
        if left < 0:
            break
        count += 1
    kept = [*range((count + 1) // 2), *range(len(sizes) - count // 2, len(sizes))]
    left = limit
    for done, length in enumerate(sorted(sizes[index] for index in kept)):
        if length > (share := left // (count - done)):  # Short parts stay whole, and leave more for the long ones.
            return kept, share
        left -= length
    return kept, limit
