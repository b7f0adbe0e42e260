"""Guardrail 6, on the way back in: text that was redacted or cut must not take the place of the original.

A model reads a file, changes a line and writes the whole file back, with our marks where the secrets were, or without
the marked parts. Which parts of a file it cannot have seen is worked out from the file, so a restart forgets nothing.
"""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from gateway.call import Refusal
from gateway.guardrails import truncation
from gateway.guardrails.redaction import Redactor

MAX_FILE_BYTES = 8_000_000
REDACTED = re.compile(r"\[REDACTED\\*\]")  # A shell or sed needs the brackets escaped.
UNDECODED = re.compile("\ufffd")  # Stands for bytes that were not UTF-8.
MARKS = (REDACTED, truncation.MARK, UNDECODED)
ADVICE = (
    "Nothing was run. Change only the part that has to change, with an edit that leaves the rest of the file alone."
)


class Guard:
    def __init__(self, db: sqlite3.Connection, redactor: Redactor, text_chars: int) -> None:
        self.db, self.redactor, self.text_chars = db, redactor, text_chars
        self.remembered: set[str] = set()

    def remember(self, result: Any) -> None:
        """Note what our marks follow, to know one again when it is on its way to another file or tool."""
        if new := {follows for text in texts(result) for follows in before_marks(text)} - self.remembered:
            with suppress(sqlite3.Error):  # The tool has run. A mark that is not known again still needs approval.
                self.db.executemany("INSERT OR IGNORE INTO redactions VALUES (?)", [[follows] for follows in new])
            self.remembered |= new

    def check(self, arguments: dict[str, Any], named: list[Path], replaced: dict[Path, str]) -> str | None:
        """`named` are the call's files, and `replaced` has the new text of those that it overwrites."""
        warnings = [self.check_marks(text, named) for text in texts(arguments)]
        warnings += [self.check_loss(file, new) for file, new in replaced.items()]
        return "; ".join(dict.fromkeys(filter(None, warnings))) or None

    def check_marks(self, text: str, named: list[Path]) -> str | None:
        warning = None
        for mark in MARKS:
            if not (found := mark.findall(text)):
                continue
            originals = [read(file) for file in named]
            # A file may hold such text of its own, as this one does.
            own = "\n".join(original.decode(errors="ignore") for original in originals)
            if not Counter(found) - Counter(mark.findall(own)):
                continue
            if mark is REDACTED:
                ours = self.redactor.spans(own) or any(map(self.was_sent, before_marks(text)))
            else:
                ours = mark is truncation.MARK or own.encode() != b"\n".join(originals)
            if ours:
                message = f"The call holds {found[0]!r}, which stands for text that you were not shown"
                raise Refusal("write_back", f"{message}, and would be saved in its place. {ADVICE}")
            warning = f"it holds {found[0]!r}, which may stand for text that the model was not shown"
        return warning

    def was_sent(self, follows: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM redactions WHERE follows = ?", [follows]).fetchone())

    def check_loss(self, file: Path, new: str) -> str | None:
        """Refuse a copy of what was shown that lacks what was hidden. Text that is new needs only a warning."""
        old = re.sub(r"\r\n?", "\n", read(file).decode("utf-8-sig", "replace"))
        new = re.sub(r"\r\n?", "\n", new)
        redacted = self.redactor.text(old)
        shown = words(truncation.cut(redacted, self.text_chars))
        cut_out = words(redacted) - shown if len(redacted) > self.text_chars else Counter()
        secrets = [old[start:end] for start, end in self.redactor.spans(old)]
        written = words(new)
        if lost := sum(new.count(secret) < count for secret, count in Counter(secrets).items()):
            what = "a secret" if lost == 1 else f"{lost} secrets"
            # As many other secrets in their place are a deliberate change of keys.
            replaced = len(self.redactor.spans(new)) >= len(secrets)
            if not replaced and part_of(shown - words("REDACTED " * len(secrets)), written) >= 0.25:
                raise Refusal("write_back", f"This would remove {what} from {file.name}, redacted for you. {ADVICE}")
            warning = f"it removes {what} from {file.name}, which the model was not shown"
        else:
            warning = None
        if cut_out and part_of(cut_out, written - shown) < 0.5:
            if part_of(shown, written) >= 0.4:
                raise Refusal("write_back", f"This would remove the middle of {file.name}, truncated for you. {ADVICE}")
            warning = warning or f"it replaces {file.name}, which is too long for the model to have been shown whole"
        return warning


def has_mark(arguments: dict[str, Any]) -> bool:
    return any(mark.search(text) for text in texts(arguments) for mark in MARKS)


def read(file: Path) -> bytes:
    if not file.is_file():
        return b""
    with suppress(OSError), file.open("rb") as stream:
        return stream.read(MAX_FILE_BYTES)
    return b""


def texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts(item)


def before_marks(text: str) -> Iterator[str]:
    """The last letters before each mark, which quoting and escaping leave as they are."""
    for mark in REDACTED.finditer(text):
        yield re.sub(r"\\[nrt]|\W", "", text[max(0, mark.start() - 40) : mark.start()])[-6:]


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w{1,20}|[^\w\s]{4}", text))


def part_of(wanted: Counter[str], present: Counter[str]) -> float:
    return (wanted & present).total() / max(wanted.total(), 1)
