"""Guardrail 6, first half: find secrets in text and JSON, and replace them."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote, quote_plus

MARK = "[REDACTED]"
MIN_SECRET_CHARS = 6
LONG_CHARS = 1000
NAME = r"(?:(?:api|access|private|secret)[_-]?key|secret|token|password|passwd)"
NAME_STARTS = "api access private secret token passw"
# A paging cursor is called a token, but the model needs it for its next call.
SECRET_FIELD = re.compile(rf"(?i)(?!.*(?:page|next|continuation)).*(?:{NAME}|authorization)")
COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# How a secret can begin, in lower case, and its pattern. Trying a pattern only where it can begin is many
# times faster than searching with it. Where there is a group named `secret`, only that part is replaced.
SHAPES = [
    ("-----begin", r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]{0,40}-----|\Z)"),
    ("sk- sk_ rk_", r"\b(?:sk-[\w-]{16,}|[sr]k_live_\w{16,})"),
    ("gh github_ xox", r"\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|xox[a-z]-[\w-]{10,})"),
    ("akia asia aiza", r"\b(?:A[KS]IA[A-Z0-9]{16}|AIza[\w-]{35})"),
    ("eyj", r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
    ("bearer authorization", r"(?:Bearer|(?i:authorization: (?:basic|bearer))) (?P<secret>[\w.~+/=-]{12,})"),
    ("://", r"://[^\s/:@]*+:(?P<secret>[^\s/@]++)@"),
    (NAME_STARTS, rf"""(?i){NAME}["']? ?[:=] ?(["'])(?P<secret>(?:(?!\1).){{1,500}})\1"""),
    (NAME_STARTS, rf"""{NAME.upper()}=(?P<secret>[^\s"']+)"""),
    # Unquoted and in lower case it may be code, as in `token = read()`, so the value must hold a digit.
    (NAME_STARTS, rf"""(?i){NAME} ?[:=] ?(?P<secret>(?=[^\s"'&(]{{0,100}}\d)[^\s"'&(]{{6,}})"""),
]
PATTERNS_BY_START = {
    start.encode(): [re.compile(pattern) for starts, pattern in SHAPES if start in starts.split()]
    for start in " ".join(starts for starts, _ in SHAPES).split()
}


class Redactor:
    def __init__(self, secrets: Iterable[str] = (), patterns: Iterable[re.Pattern[str]] = ()) -> None:
        # An error message may quote a key inside a URL or a JSON string.
        spellings = {
            spelling
            for secret in secrets
            if len(secret) >= MIN_SECRET_CHARS
            for spelling in (secret, quote(secret), quote_plus(secret), json.dumps(secret)[1:-1])
        }
        self.patterns = [*(re.compile(re.escape(spelling)) for spelling in spellings), *patterns]

        # Most results hold each text twice: as content and as structured content.
        self.last_long = ("", "")

    def text(self, text: str) -> str:
        if len(text) < LONG_CHARS:
            return self.scrub(text)
        if text != self.last_long[0]:
            self.last_long = (text, self.scrub(text))
        return self.last_long[1]

    def scrub(self, text: str) -> str:
        if "\x1b" in text:
            text = COLOUR.sub("", text)  # A colour code in the middle of a key would hide it.
        # Find everything before replacing anything: two secrets may overlap.
        matches = [*known_shapes(text), *(match for own in self.patterns for match in own.finditer(text))]
        spans = [match.span(match.re.groupindex.get("secret", 0)) for match in matches]
        pieces, done = [], 0
        for start, end in sorted(span for span in spans if span[0] < span[1]):
            if start >= done:
                pieces += [text[done:start], MARK]
            done = max(done, end)
        return "".join(pieces) + text[done:]

    def json(self, value: Any) -> Any:
        """Redact every string, keeping the shape, so that the value still fits its schema."""
        if isinstance(value, str):
            return self.document(value)
        if isinstance(value, list):
            return [self.json(item) for item in value]
        if isinstance(value, dict):
            return {
                self.text(name): MARK if is_secret_field(name, item) else self.json(item)
                for name, item in value.items()
            }
        return value

    def document(self, text: str) -> str:
        """Text that may be JSON, whose escapes (a line break is \\n) would hide secrets from the patterns."""
        if text.startswith(("{", "[")) and ("\\" in text or "uthorization" in text):
            with suppress(ValueError, RecursionError):
                parsed = json.loads(text)
                if (clean := self.json(parsed)) != parsed:
                    return json.dumps(clean, ensure_ascii=False)
        return self.text(text)


def known_shapes(text: str) -> Iterator[re.Match[str]]:
    folded = text.encode("ascii", "replace").lower()  # One byte for each character, so positions agree.
    for start in [start for start in PATTERNS_BY_START if folded.find(start) >= 0]:
        for pattern in PATTERNS_BY_START[start]:
            at = 0
            while (at := folded.find(start, at)) >= 0:
                if match := pattern.match(text, at):
                    yield match
                at = match.end() if match else at + 1


def is_secret_field(name: str, value: Any) -> bool:
    return isinstance(value, str) and bool(value) and bool(SECRET_FIELD.fullmatch(name[-100:]))
