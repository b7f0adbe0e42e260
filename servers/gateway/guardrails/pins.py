"""A tool's definition is pinned when it is first seen. One that differs from its pin waits for a person."""

import difflib
import json
import sqlite3
from dataclasses import dataclass

import mcp_types as T

from gateway.guardrails.confirmation import printable
from gateway.guardrails.redaction import Redactor

PARTS = {"title", "description", "input_schema", "output_schema", "annotations"}


@dataclass(frozen=True)
class Change:
    backend: str
    tool: str
    pinned: str
    offered: str

    def parts(self) -> str:
        """Their names only. The new text is the very thing that the model must not read."""
        old, new = json.loads(self.pinned), json.loads(self.offered)
        return ", ".join(name for name in sorted(old | new) if json.dumps(old.get(name)) != json.dumps(new.get(name)))

    def difference(self) -> str:
        old, new = (
            printable(json.dumps(json.loads(text), indent=2, ensure_ascii=False)).split("\n")
            for text in (self.pinned, self.offered)
        )
        return "\n".join(difflib.unified_diff(old, new, "pinned", "offered", lineterm=""))


def definition(tool: T.Tool, redactor: Redactor) -> str:
    """The same text in any order of keys. A backend's key is not stored, and a new key is no change."""
    parts = tool.model_dump(mode="json", by_alias=True, include=PARTS, exclude_none=True)
    return json.dumps(redactor.json(parts), sort_keys=True)


class Pins:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def compare(self, backend: str, tool: str, offered: str) -> Change | None:
        """Pin a new tool. For one that has changed, keep what is offered, so that a person can read it."""
        where = "WHERE backend = ? AND tool = ?"
        while not (row := self.db.execute(f"SELECT pinned, offered FROM pins {where}", [backend, tool]).fetchone()):
            self.db.execute("INSERT OR IGNORE INTO pins VALUES (?, ?, ?, NULL)", [backend, tool, offered])
        waiting = None if offered == row["pinned"] else offered
        if waiting != row["offered"]:
            self.db.execute(f"UPDATE pins SET offered = ? {where}", [waiting, backend, tool])
        return Change(backend, tool, row["pinned"], offered) if waiting else None

    def changes(self) -> list[Change]:
        rows = self.db.execute("SELECT backend, tool, pinned, offered FROM pins WHERE offered != pinned ORDER BY 1, 2")
        return [Change(*row) for row in rows]

    def accept(self, change: Change) -> None:
        """Pin the text that the person read, whatever the backend has offered since."""
        row = [change.offered, change.backend, change.tool]
        self.db.execute("UPDATE pins SET pinned = ? WHERE backend = ? AND tool = ?", row)
