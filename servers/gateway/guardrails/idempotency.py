"""Guardrail 5: one key, one run. A retry gets the first result, even after a restart."""

import os
import sqlite3
import time
from typing import Any

import anyio
import psutil

from gateway.call import Caller, Refusal

ARGUMENT = "idempotency_key"
SCHEMA = {
    "type": "string",
    "minLength": 1,
    "maxLength": 200,
    "description": "A unique name for this action. Reuse it on a retry, and the action will not run twice.",
}


def with_key(schema: dict[str, Any], required: bool) -> dict[str, Any]:
    """The backend's input schema, plus the key."""
    schema = schema | {"properties": {ARGUMENT: SCHEMA} | schema.get("properties", {})}
    if required and ARGUMENT not in schema.get("required", []):
        schema["required"] = [*schema.get("required", []), ARGUMENT]
    return schema


class Keys:
    """A key's row is written before the work starts, so a crash leaves a row without a result."""

    def __init__(self, db: sqlite3.Connection, keep_days: float) -> None:
        self.db = db
        db.execute("DELETE FROM keys WHERE deadline < ? AND result IS NOT NULL", [time.time() - keep_days * 86400])

    async def replay(self, caller: Caller, key: str, fingerprint: str) -> str | None:
        """The first call's result, waiting for it if need be. None if the key is unused."""
        pause = 0.005
        # A key from version 1 names no caller. Only the gateway's owner could have made it.
        wanted = [key, caller.id, "" if caller.owner else caller.id]
        while row := self.db.execute("SELECT * FROM keys WHERE key = ? AND caller IN (?, ?)", wanted).fetchone():
            if row["fingerprint"] != fingerprint:
                raise Refusal("idempotency", "This key was used for a different call. Use a new key.")
            if row["result"] is not None:
                return str(row["result"])
            if row["pid"] is None or time.time() > row["deadline"] or not psutil.pid_exists(row["pid"]):
                raise Refusal(
                    "idempotency",
                    "The first call with this key was interrupted, and its outcome is unknown. "
                    "Check whether it took effect; to run it again, use a new key.",
                )
            # Polling the table also works when the first call is in another gateway process.
            await anyio.sleep(pause := min(pause * 2, 0.2))
        return None

    def reserve(self, caller: Caller, key: str, fingerprint: str, seconds: float) -> bool:
        """Claim the key. Of any number of calls at once, the primary key lets exactly one succeed."""
        row = [caller.id, key, fingerprint, os.getpid(), time.time() + seconds]
        return self.db.execute("INSERT OR IGNORE INTO keys VALUES (?, ?, ?, ?, ?, NULL)", row).rowcount == 1

    def complete(self, caller: Caller, key: str, result: str) -> None:
        self.db.execute("UPDATE keys SET result = ? WHERE caller = ? AND key = ?", [result, caller.id, key])

    def abandon(self, caller: Caller, key: str) -> None:
        """The call was sent and no answer came, so it may or may not have run."""
        self.db.execute("UPDATE keys SET pid = NULL WHERE caller = ? AND key = ?", [caller.id, key])

    def release(self, caller: Caller, key: str) -> None:
        """The call was never sent, so the key may be used again."""
        self.db.execute("DELETE FROM keys WHERE caller = ? AND key = ?", [caller.id, key])
