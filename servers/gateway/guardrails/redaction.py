"""Guardrail 6, first half: find secrets in text and JSON, and replace them. The agent uses this redactor too."""

import base64
import html
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from gateway.guardrails import secret_patterns
from gateway.guardrails.secret_patterns import Span

MARK = "[REDACTED]"
MIN_SECRET_CHARS = 6
LONG_CHARS = 1000
COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
SECRET_SETTING = re.compile(
    r"(?i)(?:(?:^|[^a-z])(?:keys?|pat|pass|auth|sig)|(?:api|access|private|secret)key|token|secret"
    r"|passw(?:or)?d|passphrase|credentials?|authorization|cookie)(?![a-z])"
    r"(?![_-](?:file|path|dir|url|name|type|sock|limit|mode|method|header)s?$)"
)
# Ollama takes any key, and its documentation uses this one. Hiding it would damage ordinary text.
PLACEHOLDERS = {"ollama", "lm-studio", "not-needed", "enabled", "disabled"}


class Redactor:
    """Replaces the `secrets` that it is told of, what matches `patterns`, and with `detect` what looks like a secret.

    Everything else comes back character for character.
    """

    def __init__(
        self, secrets: Iterable[str] = (), patterns: Iterable[re.Pattern[str]] = (), detect: bool = True
    ) -> None:
        self.marks, self.detect = dict.fromkeys(patterns, MARK), detect
        # Most results hold each text twice: as content and as structured content.
        self.last_long = ("", "")
        for secret in secrets:
            self.add(secret)

    def add(self, secret: str, mark: str = MARK) -> None:
        """Only the default mark is one that the gateway keeps from being written back: see write_back.py."""
        if len(secret) >= MIN_SECRET_CHARS:
            self.marks |= dict.fromkeys(spellings(secret), mark)
            self.last_long = ("", "")

    def text(self, text: str) -> str:
        if text == (last := self.last_long)[0]:
            return last[1]
        pieces, done = [], 0
        for start, end in self.spans(text):
            mark = next((mark for known, mark in self.marks.items() if known.fullmatch(text, start, end)), MARK)
            pieces += [text[done:start], mark]
            done = end
        clean = "".join(pieces) + text[done:]
        if len(text) >= LONG_CHARS:
            self.last_long = (text, clean)
        return clean

    def json(self, value: Any) -> Any:
        """A copy of a string or of JSON data, with every string redacted."""
        seen: dict[str, str] = {}  # Rows repeat their keys, and often their values.

        def text(value: str) -> str:
            return seen.get(value) or seen.setdefault(value, self.text(value))

        def clean(value: Any, name: Any = None) -> Any:
            if isinstance(value, str):
                whole = self.detect and isinstance(name, str) and secret_patterns.is_secret_field(name, value)
                return MARK if whole else text(value)
            if isinstance(value, list):
                return [clean(item) for item in value]
            if not isinstance(value, dict):
                return value
            fields: dict[Any, Any] = {}
            for key, item in value.items():
                shown = clean(key)
                fields[f"{shown} {len(fields)}" if shown in fields else shown] = clean(item, key)
            return fields

        return clean(value)

    def knows_one_in(self, text: str) -> bool:
        """Is one of the given secrets or patterns there? This does not look for others, and is quick."""
        return any(pattern.search(text) for pattern in self.marks)

    def spans(self, text: str) -> list[Span]:
        """Where the secrets are, in order. Two that overlap become one."""
        merged: list[Span] = []
        for start, end in sorted(self.find(text)):
            if merged and start < merged[-1][1]:
                merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
            elif start < end:
                merged.append((start, end))
        return merged

    def find(self, text: str) -> Iterator[Span]:
        for pattern in self.marks:
            yield from (match.span(pattern.groupindex.get("secret", 0)) for match in pattern.finditer(text))
        if self.detect:
            yield from secret_patterns.find(text)
        if "\x1b" in text and (plain := COLOUR.sub("", text)) != text:  # A colour code inside a key would hide it.
            edges = [0, *(edge for code in COLOUR.finditer(text) for edge in code.span()), len(text)]
            if found := list(self.find(plain.replace("\x1b", " "))):
                place = [at for start, end in zip(edges[::2], edges[1::2], strict=True) for at in range(start, end)]
                yield from ((place[start], place[end - 1] + 1) for start, end in found if start < end)


def spellings(secret: str) -> Iterator[re.Pattern[str]]:
    """An error may quote a key inside a URL, JSON, HTML or base64, and one of those inside another."""
    yield re.compile("".join(map(escaped, secret)))
    data = secret.encode(errors="replace")
    for shift in range(3):  # Base64 spells three bytes at a time, and the key may begin at any of them.
        encoded = base64.b64encode(bytes(shift) + data).decode()
        certain = encoded[(shift * 8 + 5) // 6 : (shift + len(data)) * 8 // 6]
        letters = {"+": "(?:[+-]|%2[Bb])", "/": r"(?:\\?/|_|%2[Ff])"}
        yield re.compile("".join(letters.get(letter, letter) for letter in certain))


def escaped(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    in_url = "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace"))
    units = character.encode("utf-16-be", "replace").hex(" ", 2).split()
    in_json = "".join(rf"\\{{1,4}}u{unit}" for unit in units)
    plain = {character, json.dumps(character)[1:-1], html.escape(character), character.replace(" ", "+")}
    before = r"\\{0,7}" if character in "\"'/\\\n\r\t" else ""
    return f"(?:(?i:{in_url}|{in_json})|{before}(?:{'|'.join(map(re.escape, sorted(plain, key=len, reverse=True)))}))"


def secrets_in(settings: Mapping[str, str], words: Iterable[str] = ()) -> Iterator[tuple[str, str]]:
    """The name and value of each secret among variables or headers, and in the `words` of a command line or a URL."""
    words = list(words)
    options = [(name, value) for name, value in zip(words, words[1:], strict=False) if re.fullmatch(r"-[\w-]+", name)]
    named = [*settings.items(), *(option for option in options if not option[1].startswith("-"))]
    for text in [*settings.values(), *words]:
        inside = re.findall(r"(?:^|[?&;\s])([\w.-]+)=([^&;\s]+)", text) + re.findall(r"^([\w-]+): *(.+)", text)
        inside += [("password", password) for password in re.findall(r"://[^\s/:@]*:([^\s/]+)@", text)]
        named += [*inside, *((name, unquote(value)) for name, value in inside)]
    for name, value in named:
        words_of_name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
        if SECRET_SETTING.search(words_of_name) and value.strip().lower() not in PLACEHOLDERS:
            yield name, re.sub(r"(?i)^(?:bearer|basic|token) +", "", value.strip())
