"""Making another program's text fit to show."""

import unicodedata

MAX_PART = 700


def shorten(text: str, limit: int = MAX_PART) -> str:
    """At most about `limit` characters, with the head and the tail kept."""
    if len(text) <= limit:
        return text
    return f"{text[: limit * 2 // 3]} … {text[-(limit // 3) :]}"


def printable(text: str) -> str:
    """The text, with the characters that would steer a terminal or reorder a page spelled out."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(
        ascii(letter)[1:-1] if letter != "\n" and unicodedata.category(letter) in ("Cc", "Cf", "Cs") else letter
        for letter in text
    )
