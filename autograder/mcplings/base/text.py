"""Making another program's text fit to show."""

import re
import unicodedata

MAX_PART = 700
REPEATS_TO_THE_END = re.compile(r"(.{1,20}?)\1{8,}.{0,19}\Z", re.DOTALL)


def shorten(text: str, limit: int = MAX_PART) -> str:
    """At most about `limit` characters: the head, the tail, and how much lay between them."""
    if len(text) <= limit:
        return text
    head, tail = _without_repeats(text[: limit * 2 // 3]), _without_repeats(text[-(limit // 3) :][::-1])[::-1]
    return min(text, f"{head} … ({len(text) - len(head) - len(tail):,} more characters) … {tail}", key=len)


def _without_repeats(text: str) -> str:
    """Of what repeats up to the cut, two show as much as a hundred."""
    return REPEATS_TO_THE_END.sub(r"\1\1", text)


def printable(text: str) -> str:
    """The text, with the characters that would steer a terminal or reorder a page spelled out."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(
        ascii(letter)[1:-1] if letter != "\n" and unicodedata.category(letter) in ("Cc", "Cf", "Cs") else letter
        for letter in text
    )
