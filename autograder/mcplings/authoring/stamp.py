"""Tells which has changed since the last build: a notebook, or its text."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mcplings.authoring.cells import write_if_changed
from mcplings.base.errors import UsageError
from mcplings.course.answers import read_text
from mcplings.course.catalog import MAX_MANIFEST_BYTES

Side = Literal["text", "notebook"]


@dataclass(frozen=True)
class Stamp:
    """A file with the digests of the two as the last build left them. A side that does not exist has the digest ""."""

    path: Path

    @property
    def digests(self) -> list[str]:
        return read_text(self.path, MAX_MANIFEST_BYTES).split() if self.path.exists() else []

    def changed(self, notebook: str, text: str) -> set[Side]:
        """The sides that hold something which the other lacks."""
        last = self.digests
        if not notebook or not text:
            return {"notebook" if notebook else "text"}
        sides: dict[Side, bool] = {"notebook": last[:1] != [notebook], "text": last[1:2] != [text]}
        return {side for side, differs in sides.items() if differs and notebook != text}

    def write(self, notebook: str, text: str, *others: str) -> None:
        write_if_changed(self.path, " ".join([notebook, text, *others]) + "\n")


def winner(changed: set[Side], keep: Side | None, notebook: Path) -> Side | None:
    if len(changed) < 2:
        return next(iter(changed), None)
    if keep is None:
        raise UsageError(
            f"{notebook} and its text in course/ have both changed since the last build. Put all your changes in one "
            f"of them, and run `mcplings build {notebook.stem} --keep text`, or `--keep notebook`."
        )
    return keep
