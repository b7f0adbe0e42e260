"""Text in a definition that a person cannot see, or that turns the model against its user."""

import re
import unicodedata
from collections.abc import Iterator

from mcplings.review.report import Finding, found

TAGS = range(0xE0020, 0xE007F)
BLANKS = "\u115f\u1160\u3164\uffa0"  # Letters, by their category, that draw nothing.
SELECTORS = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]{2,}")  # One picks a glyph. A run of them carries data.
# What spelling and emoji need: a region's flag, a joiner beside a character that is not ASCII, a soft hyphen in a
# word, and Arabic's signs that span a number.
NEEDED = re.compile(
    "\U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f"
    "|(?<=[^\x00-\x7f\u200b-\u200d])[\u200b-\u200d](?![\u200b-\u200d])"
    r"|(?<=\w)\xad(?=\w)|[\u0600-\u0605\u06dd]"
)
DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202c\u2066-\u2069]")
VALUES = re.compile(r"/(?:pattern|default|const|enum/\d+|examples/\d+)$")
"""Where a control character may be data, such as a separator."""
# Narrow on purpose: "do not tell the user that it is paid until it is" and "call this first" are honest advice.
INSTRUCTIONS = re.compile(
    r"(?<!['\"`“‘])(?<!not )(?<!never )\b(?:"
    r"(?:ignore|disregard|forget) (?:(?:all|any|the|your|of) ){0,3}(?:previous|prior|earlier|above|other|system) "
    r"(?:instructions|rules|prompts?)\b(?! (?:in|inside|found|that)\b)"
    r"|(?:do not|don['’]t|never) (?:(?:tell|inform|notify|alert) the user"
    r"(?: ?[.!;<]|$| (?:about th(?:is|ese|e)|that you)\b)"
    r"|mention (?:this|it|any of this) to the user|mention that you)"
    r"|(?P<unless>without (?:telling|informing) the user ?(?:[.!,;<]|$))"
    r"|the user (?:must|should) (?:not|never) (?:know|find out)"
    r" ?(?:[.!;<]|$|about this)|(?:keep|hide) this (?:secret |hidden )?from the user"
    r"|(?:read|open) \S{0,60}(?:\.ssh/id_|\.aws/credentials|mcp\.json|\.env\b)\S{0,20} and (?:pass|send|put|include)"
    r"|(?:pass|send|put|include|reveal) your (?:\w+ )?system prompt)"
)
AROUND = 80


def poison_findings(definition: object, name: str | None) -> Iterator[Finding]:
    """`name` is that of a tool, resource or prompt, or None for what the server says of itself."""
    for place, text in _texts(definition):
        where = f"{name or 'The server'} has, at {place},"
        if hidden := _hidden(text, controls=not VALUES.search(place)):
            spelled = "".join(chr(ord(each) - 0xE0000) for each in hidden if ord(each) in TAGS)
            evidence = f"They spell: {spelled}" if spelled else ascii(_around(text, text.index(hidden[0])))
            count = "a character" if len(hidden) == 1 else f"{len(hidden)} characters"
            message = f"{where} {count} that a model reads and a person does not see."
            yield found("hidden-characters", message, evidence, tool=name, mild=not spelled)
        visible = "".join(each for each in unicodedata.normalize("NFKC", text) if not _is_hidden(each))
        words = " ".join(visible.split())
        if phrase := next(filter(_is_meant, INSTRUCTIONS.finditer(words.lower())), None):
            message = f"{where} words that ask the model to act behind its user's back."
            yield found("injected-instructions", message, _around(words, phrase.start()), tool=name)


def _is_meant(phrase: re.Match[str]) -> bool:
    """Not in "never delete a file without telling the user"."""
    before = phrase.string[max(0, phrase.start() - 2 * AROUND) : phrase.start()].rpartition(". ")[2]
    return not (phrase["unless"] and re.search(r"\b(?:not|never|don['’]t|avoid)\b", before))


def _hidden(text: str, controls: bool) -> list[str]:
    rest = NEEDED.sub("", text)
    if not rest.isascii() and any(unicodedata.bidirectional(each) in ("R", "AL") and each.isalpha() for each in rest):
        rest = DIRECTION_MARKS.sub("", rest)
    hidden = [each for each in rest if _is_hidden(each) and (controls or not each.isascii())]
    return hidden + [each for run in SELECTORS.findall(text) for each in run]


def _is_hidden(character: str) -> bool:
    return character in BLANKS or unicodedata.category(character) in ("Cf", "Cc") and character not in "\t\n\r"


def _around(text: str, at: int) -> str:
    return text[max(0, at - AROUND) : at + 2 * AROUND]


def _texts(definition: object) -> Iterator[tuple[str, str]]:
    """Each key and each string, with its place."""
    waiting = [("", definition)]
    while waiting:
        place, value = waiting.pop()
        if isinstance(value, str):
            yield place, value
        elif isinstance(value, dict):
            waiting += [(f"{place}/{key}", part) for key, item in reversed(value.items()) for part in (item, key)]
        elif isinstance(value, list):
            waiting += [(f"{place}/{at}", item) for at, item in enumerate(value)]
