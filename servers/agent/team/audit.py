"""The audit trail: each step is appended to a file as it happens."""

import json
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from agent.errors import AgentError
from agent.trace import Step, Trace


class Audit(Trace):
    """It passes each step on to `shown`, which also takes the keys out."""

    def __init__(self, path: Path, shown: Trace) -> None:
        super().__init__()
        self._path, self._shown = path, shown
        self._run = uuid.uuid4().hex
        self.role = "person"

    def add(self, kind: str, **fields: Any) -> Step:
        self.steps.append(step := self._shown.add(kind, **fields))
        self.record(step)
        return step

    def record(self, step: Step) -> None:
        """A run that cannot leave its trail stops."""
        entry = {"time": datetime.now(UTC).isoformat(timespec="seconds"), "run": self._run, "role": self.role, **step}
        try:
            with self._path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(entry) + "\n")
        except OSError as error:
            raise AgentError(f"Cannot write the audit trail {self._path}: {error.strerror}.") from None
