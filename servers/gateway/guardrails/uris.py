"""Guardrail 3, for resources: a URI is taken apart, checked, and written anew from the checked parts."""

import os
import re
from collections.abc import Collection, Mapping
from functools import cache
from urllib.parse import quote, unquote, urlsplit
from urllib.request import url2pathname

from mcp.shared.uri_template import UriTemplate

from gateway.call import Refusal
from gateway.guardrails import paths
from gateway.guardrails.paths import Folder


@cache
def template(text: str) -> UriTemplate:
    # FastMCP's {path*} is RFC 6570's {+path}. Read so, {/path*} too gives one text and not a list.
    parsed = UriTemplate.parse(re.sub(r"\{(/?)(\w+)\*\}", r"\1{+\2}", text))
    if any(variable.explode for variable in parsed.variables):
        raise ValueError("only a path can have a *, as in {path*}")
    return parsed


def variables(text: str, uri: str) -> dict[str, str] | None:
    found = template(text).match(uri)
    return None if found is None else {name: str(value) for name, value in found.items()}


def closeness(text: str) -> tuple[bool, int]:
    """Of the rules that match a URI, the closest decides: a fixed URI, or else the one with the most fixed text."""
    return "{" not in text, len(re.sub(r"\{.*?\}", "", text))


def checked_path(given: str, folder: Folder) -> str:
    """The real path. One that was relative stays so, since a template's backend puts its own folder before it."""
    real = paths.resolve(given, folder)
    return (real if os.path.isabs(given) else real.relative_to(folder.root)).as_posix()


def checked_file(uri: str, folder: Folder) -> str:
    parts = urlsplit(uri)
    if parts.scheme != "file" or parts.netloc not in ("", "localhost") or not parts.path.startswith("/"):
        raise Refusal("paths", "The URI must name a file on this computer, and begin with file:///.")
    return paths.resolve(url2pathname(parts.path), folder).as_uri()


def expand(text: str, values: Mapping[str, str], urls: Collection[str]) -> str:
    """The URI for these values, if the backend can read it in only one way."""
    for name, value in values.items():
        # Many servers resolve dots before they choose a handler, and some decode twice.
        if ".." in re.split(r"[/\\]", unquote(value)) or re.search(r"[\x00-\x1f]", value):
            raise Refusal("paths", f"{name}: a part of a URI cannot hold '..' or control characters.")
    # {+path} leaves these three as they are, but a file's name may hold them. In a URL, escaping could move the host.
    raw = {each.name for each in template(text).variables if each.operator in ("+", "#")} - set(urls)
    escaped = {name: re.sub("[%?#]", lambda found: quote(found[0]), values[name]) for name in raw & values.keys()}
    uri = template(text).expand({**values, **escaped})
    if variables(text, uri) != values:
        raise Refusal("validation", "This URI can be read in two ways. Escape each character once, and only once.")
    return uri
