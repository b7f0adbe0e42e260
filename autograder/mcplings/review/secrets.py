"""The secrets that a server was given: kept out of a review or a drawn trace, and looked for in its replies."""

import base64
import html
import json
import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus, unquote

MIN_CHARACTERS = 4
MAYBE_SECRET = re.compile(
    r"(?i)(?:^|[^a-z])(?:keys?|pat|pass|pw|auth|sig|dsn)(?![a-z])|apikey|secret|token|passw|credential"
)
SURELY_SECRET = re.compile(r"(?i)(?:(?:api|access|private|secret)[_-]?key|secret|token|password|authorization)$")
URL_PASSWORD = re.compile(r"://[^\s/:@]*:([^\s/]+)@")
SETTING = re.compile(r"(?:^|[?&;\s])-*([\w.-]+)=([^&\s]+)")
COMMONPLACE = {"true", "false", "none", "null"}


class Secrets:
    """Hiding errs on the side of too much. A leak is reported only for what is surely a secret."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._sure: set[str] = set()

    def add(self, name: str, value: str, always: bool = False) -> None:
        """A setting. Unless `always`, its name decides whether it is a secret."""
        inside = [("password", password) for password in URL_PASSWORD.findall(value)] + SETTING.findall(value)
        for inner, text in inside:
            for spelling in {text, unquote(text)}:
                self.add(inner, spelling)
        if not (always or MAYBE_SECRET.search(name)):
            return
        bare = re.sub(r"(?i)^(?:bearer|basic|token) +", "", value)
        for part in filter(None, map(str.strip, [value, bare, *value.splitlines()])):
            if len(part) >= MIN_CHARACTERS and part.lower() not in COMMONPLACE:
                spellings = _spellings(part)
                self._names |= dict.fromkeys(spellings, name)
                # A password such as "postgres" turns up in replies by chance.
                if SURELY_SECRET.search(name) and (len(part) >= 16 or re.fullmatch(r"(?=.*\d)(?=.*\D).{8,}", part)):
                    self._sure |= spellings

    def add_words(self, words: list[str]) -> None:
        """A command line or a URL, where a secret stands as `--token X`, `token=X` or `user:X@`."""
        for before, word in zip(["", *words], words, strict=False):
            self.add(before.lstrip("-") if before.startswith("-") and "=" not in before else "", word)
            if header := re.fullmatch(r"([\w-]+): *(.+)", word):
                self.add(header[1], header[2], always=header[1].lower() == "authorization")

    def hide(self, text: str) -> str:
        present = sorted((secret for secret in self._names if secret in text), key=len, reverse=True)
        if not present:
            return text
        return re.sub("|".join(map(re.escape, present)), lambda match: f"[{self._names[match[0]]}]", text)

    def leaked(self, texts: Iterable[str], sent: str = "") -> tuple[str, str] | None:
        """The name of a secret in one of the texts, and that text. One that we sent is no leak."""
        for text in texts:
            for secret in sorted(self._sure):
                if secret in text and secret not in sent:
                    return self._names[secret], text
        return None


def _spellings(secret: str) -> set[str]:
    """An error may quote a key inside a URL, HTML, base64, a repr, JSON, or JSON that is itself inside JSON."""
    plain = {secret, repr(secret)[1:-1], *(escape(secret, safe="", errors="replace") for escape in (quote, quote_plus))}
    plain |= {quote(secret, errors="replace"), json.dumps(secret)[1:-1], html.escape(secret)}
    plain |= {re.sub("%[0-9A-F]{2}", lambda code: code[0].lower(), text) for text in plain}
    plain.add(base64.b64encode(secret.encode(errors="replace")).decode().rstrip("="))
    return plain | {json.dumps(text, ensure_ascii=False)[1:-1] for text in plain}
