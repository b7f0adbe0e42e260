"""The verdict on one answer: the record that notebook, terminal, progress and gradebook all show."""

import math
import os
import secrets
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, Self

from mcplings.base.errors import UsageError

Status = Literal["passed", "failed", "skipped"]
Kind = Literal[
    "",  # It passed, or was stored before there were kinds.
    "mismatch",  # The answer ran, and did not do what the check expects.
    "assertion",  # The same, found by a plain `assert`.
    "syntax",
    "crash",  # An exception ended the program, or escaped a tool by accident.
    "exit",  # The program ended before it had replied.
    "busy",
    "idle",
    "flood",
    "network",  # It tried to reach a real host.
    "refusal",  # The model's API refused its request.
    "cap",  # It passed a cap of the sandbox.
    "blocked",  # Skipped, because an earlier check did not pass.
    "unavailable",  # Skipped, because this machine cannot run the check.
]
MARKS: dict[Status, str] = {"passed": "✓", "failed": "✗", "skipped": "–"}


def new_seed() -> int:
    """MCPLINGS_SEED stands in for a random one, so that a run can be repeated."""
    if not (text := os.environ.get("MCPLINGS_SEED")):
        return secrets.randbelow(1_000_000_000)
    try:
        return int(text)
    except ValueError:
        raise UsageError(f"MCPLINGS_SEED is {text!r}; it must be a whole number, such as 4711.") from None


@dataclass(frozen=True)
class CheckResult:
    id: str
    title: str
    status: Status
    hidden: bool
    weight: float
    parts: dict[str, str] = field(default_factory=dict)
    """Why it did not pass. For a failure: Sent, Received, Expected and Next."""
    line: int | None = None
    """The line of the answer to look at, and its text."""
    source: str = ""
    kind: Kind = ""
    """Why it did not pass, for code: the parts are for people, and may be reworded."""
    tags: list[str] = field(default_factory=list)
    """The names of the messages in its parts."""
    printed: str = field(default="", compare=False)
    """What the answer printed or logged while it failed."""
    replay: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """The failing call, for the playground. It is never stored."""

    def rows(self, first_line: int = 1) -> dict[str, str]:
        """The parts, the line and what was printed. In a notebook cell the answer's first line is line 2."""
        line = {} if self.line is None else {f"Line {self.line + first_line - 1}": self.source}
        return self.parts | line | ({"Printed": self.printed} if self.printed else {})

    def to_json(self) -> dict[str, Any]:
        left_out = ("replay",) if self.printed else ("replay", "printed")
        return {name: value for name, value in asdict(self).items() if name not in left_out} | {"message": self.message}

    @property
    def message(self) -> str:
        return "\n".join(f"{label:<9} {text}" for label, text in self.rows().items() if label != "Printed")


@dataclass(frozen=True)
class Report:
    exercise: str
    points: float
    seed: int
    checks: tuple[CheckResult, ...]
    visible_only: bool = False
    """In a class's assignment the hidden checks are with the teacher, so this is no forecast of the grade."""

    @property
    def failures(self) -> list[CheckResult]:
        return [check for check in self.checks if check.status == "failed"]

    @property
    def passed(self) -> bool:
        return bool(self.checks) and not self.failures

    @property
    def score(self) -> float:
        """The points in proportion to the weight passed, rounded down to a tenth. Only a pass earns them all."""
        if self.passed:
            return self.points
        total = sum(check.weight for check in self.checks)
        earned = sum(check.weight for check in self.checks if check.status == "passed")
        tenths = min(round(self.points * 10 * earned / (total or 1), 6), self.points * 10 - 1)
        return max(0, math.floor(tenths)) / 10

    @property
    def headline(self) -> str:
        if self.visible_only:
            return (
                f"{self.exercise}: {'passes its visible checks; your teacher runs more' if self.passed else 'not yet'}"
            )
        return f"{self.exercise}: {'passed' if self.passed else 'not yet'}, {self.score:g} of {self.points:g} points"

    def to_json(self) -> dict[str, Any]:
        return {
            "exercise": self.exercise,
            "passed": self.passed,
            "score": whole(self.score),
            "points": whole(self.points),
            "seed": self.seed,
            **({"visible_only": True} if self.visible_only else {}),
            "checks": [check.to_json() for check in self.checks],
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        names = {part.name for part in fields(CheckResult)}
        stored: list[dict[str, Any]] = [{"kind": _first_format_kind(check)} | check for check in data["checks"]]
        checks = (CheckResult(**{name: check[name] for name in names & check.keys()}) for check in stored)
        return cls(data["exercise"], data["points"], data["seed"], tuple(checks), "visible_only" in data)


def _first_format_kind(check: dict[str, Any]) -> Kind:
    """A report that version 1 stored has no kinds."""
    if check["status"] == "skipped":
        return "unavailable" if "Skipped" in check.get("parts", {}) else "blocked"
    return "cap" if check["id"].startswith("cap_on_") else ""


def whole(number: float) -> float:
    """7 in place of 7.0."""
    return int(number) if number == int(number) else number
