"""Adding one server to a host's config. The text is spliced, so that its comments and layout stay as they are."""

import json
import re
from pathlib import Path
from typing import Any

from mcplings.base.errors import UsageError
from mcplings.base.files import keep_copy, read_bytes, write_atomically
from mcplings.course.answers import read_text
from mcplings.hosts.known import Host

MAX_CONFIG_BYTES = 1_000_000
STRING = r'"(?>(?:[^"\\\n]|\\.)*)"?'
COMMENT = re.compile(rf"{STRING}|(//[^\n]*|/\*(?s:.*?)\*/|/\*(?s:.*))")
TRAILING_COMMA = re.compile(rf"{STRING}|(,)(?=\s*[]}}])")
BETWEEN_TOKENS = re.compile(r"[\s:,]*")


def add_server(host: Host, path: Path, name: str, entry: dict[str, Any]) -> Path | None:
    """Gives the backup, if a file was there and has changed."""
    text = read_text(path, MAX_CONFIG_BYTES) if path.exists() else ""
    try:
        merged = with_server(host, text, name, entry)
    except (ValueError, RecursionError) as error:
        advice = "Fix it, or leave out --write and paste the entry in yourself"
        raise UsageError(f"{path} is left alone, since it does not parse: {error}. {advice}.") from None
    if merged == text:
        return None
    backup = None
    if path.exists():
        backup = keep_copy(path, path.with_name(f"{path.name}.backup"))
        merged = merged.replace("\n", "\r\n") if b"\r\n" in read_bytes(path) else merged
    write_atomically(path, merged.encode(), private=bool(entry.get("env")) or "?" in json.dumps(entry))
    return backup


def with_server(host: Host, text: str, name: str, entry: dict[str, Any]) -> str:
    """Raises ValueError if the text is not a config that this host reads."""
    plain = _as_plain_json(text) if host.allows_comments else text
    if not plain.strip():
        return f"{text}{json.dumps({host.section: {name: entry}}, indent=2)}\n"
    config = json.loads(plain)
    if not isinstance(config, dict) or not isinstance(config.get(host.section) or {}, dict):
        raise ValueError(f'it should be an object, with an object of servers under "{host.section}"')
    top = plain.index("{")
    if not isinstance(config.get(host.section), dict):
        return _with_member(text, plain, top, host.section, {name: entry}, depth=1)
    if config[host.section].get(name) == entry:
        return text
    return _with_member(text, plain, _members(plain, top)[host.section][0], name, entry, depth=2)


def _as_plain_json(text: str) -> str:
    """Comments and trailing commas become spaces, so that all else keeps its position."""

    def blank(found: re.Match[str]) -> str:
        unclosed = found[0].startswith("/*") and not found[0][2:].endswith("*/")
        return re.sub(r".", " ", found[0]) if found[1] and not unclosed else found[0]

    return TRAILING_COMMA.sub(blank, COMMENT.sub(blank, text))


def _members(plain: str, brace: int) -> dict[str, tuple[int, int]]:
    """Where each value starts and ends, in the valid object that opens at `brace`."""

    def token_after(position: int) -> int:
        gap = BETWEEN_TOKENS.match(plain, position)
        return gap.end() if gap else position

    read, members, end = json.JSONDecoder().raw_decode, {}, brace + 1
    while plain[start := token_after(end)] != "}":
        key, end = read(plain, start)
        start = token_after(end)
        end = read(plain, start)[1]
        members[key] = (start, end)
    return members


def _with_member(text: str, plain: str, brace: int, key: str, value: object, depth: int) -> str:
    """A new member goes first, where it parts no comment from its line and needs no comma before it."""
    indented = re.search(r'^([ \t]+)"', plain, re.MULTILINE)
    step = indented[1] if indented else "  "
    margin = "\n" + step * depth
    written = json.dumps(value, indent=step).replace("\n", margin)
    members = _members(plain, brace)
    if key in members:
        start, end = members[key]
        return text[:start] + written + text[end:]
    after = "," if members else "\n" + step * (depth - 1)
    return f"{text[: brace + 1]}{margin}{json.dumps(key)}: {written}{after}{text[brace + 1 :]}"
