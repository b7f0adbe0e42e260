"""Points out a character that only looks like the one that was wanted."""

import unicodedata

LOOKALIKES = {
    "°": "º˚ᵒ⁰∘",
    "-": "‐‑–—−",
    " ": "\u00a0\u2009\u202f\u3000",
    "'": "‘’´",
    '"': "“”",
    "/": "⁄∕",
    "C": "СϹ",
    "°C": "℃",
    "°F": "℉",
}


def lookalike(source: str, received: str, expected: str) -> tuple[str, int] | None:
    """A sentence and its line, if the program holds such a character and sent it where the other was expected."""
    for right, wrongs in LOOKALIKES.items():
        for wrong in wrongs:
            if wrong not in source or wrong in expected or (at := received.find(wrong)) < 0:
                continue
            before, after = received[max(0, at - 1) : at], received[at + 1 : at + 2]
            if before + right + after in expected or (right[0] == "°" and right in expected):
                lines = [(number, text) for number, text in enumerate(source.split("\n"), 1) if wrong in text]
                line = min(lines, key=lambda line: line[1].lstrip().startswith("#"))[0]
                return f"you typed {_named(wrong)}, which only looks like {_named(right)}: copy that from here", line
    return None


def _named(text: str) -> str:
    return f"[{text}] ({', '.join(unicodedata.name(letter).lower() for letter in text)})"
