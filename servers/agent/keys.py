"""Which keys the agent knows of. The gateway's redactor keeps them out of traces and away from the model."""

import os
import re
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from gateway.guardrails.redaction import MARK, Redactor, secrets_in

# In the environment, a shorter value is a placeholder, and hiding it would damage ordinary text.
SHORTEST = 8
LIKE_A_KEY = re.compile(r"(?=.*\d)(?=.*[A-Za-z])\w[\w+/=~.:-]{15,}")
NOT_A_KEY = re.compile(r"(?i)(^|[_-])(id|model|name|region|version|host|path|dir|file|agent)$")

_learned: dict[str, str] = {}


def remember_key(name: str, key: str) -> None:
    _learned[key] = name


def remember_keys_of(server: object) -> None:
    """A server is an address or a FastMCP transport. What was written for it alone may be a key under any name."""
    url = server if isinstance(server, str) else str(getattr(server, "url", ""))
    settings = {**(getattr(server, "env", None) or {}), **(getattr(server, "headers", None) or {})}
    args = [*(getattr(server, "args", None) or [])]
    if token := getattr(getattr(server, "auth", None), "token", None):
        settings["Authorization"] = token.get_secret_value()
    guesses = [(name, value.rpartition(" ")[2]) for name, value in settings.items() if not NOT_A_KEY.search(name)]
    for word in [url, *args, *settings.values()]:
        if address := re.fullmatch(r"\w+://(?:([^/@:]*):?@)?[^/?]*(.*)", word):
            guesses += [("key", unquote(part)) for part in [address[1] or "", *re.split("[/?&=]", address[2])]]
    # With a dot or a slash, an argument is a file or a package.
    guesses += [("key", arg.rpartition("=")[2]) for arg in args if not re.search(r"[./]", arg)]
    for name, value in guesses:
        if LIKE_A_KEY.fullmatch(value) and "://" not in value and not os.path.exists(value):
            remember_key(name, value)
    for name, key in secrets_in(settings, [url, *args]):
        remember_key(name.lstrip("-"), key)


def without_keys(value: Any) -> Any:
    """For people: a copy of a string or of JSON data, with each key replaced by its name, as in [SERPER_API_KEY]."""
    return _redactor(True, *_known()).json(value)


def for_the_model(value: Any) -> Any:
    """The same with the gateway's own mark, which is refused if the model tries to write it over the real key."""
    return _redactor(False, *_known()).json(value)


def _known() -> tuple[tuple[tuple[str, str], ...], ...]:
    return tuple(os.environ.items()), tuple(_learned.items())


@lru_cache(maxsize=2)
def _redactor(named: bool, environment: tuple[tuple[str, str], ...], learned: tuple[tuple[str, str], ...]) -> Redactor:
    names = dict(learned) | {key: name for name, key in secrets_in(dict(environment)) if len(key) >= SHORTEST}
    redactor = Redactor(detect=False)
    for key, name in names.items():
        redactor.add(key, f"[{name}]" if named else MARK)
    return redactor
