"""A request on its way through the gateway, who made it, and the decisions made about it."""

import hashlib
import json
import uuid
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

Verdict = Literal["passed", "refused", "asked", "replayed", "changed"]


class Decision(TypedDict):
    guardrail: str
    verdict: Verdict
    detail: str


class Refusal(Exception):
    """A guardrail stops the call. The model reads the message, so it says what to do instead."""

    def __init__(self, guardrail: str, message: str) -> None:
        super().__init__(message)
        self.guardrail = guardrail


@dataclass(frozen=True)
class Caller:
    id: str
    role: str | None = None
    requests_per_minute: int | None = None
    owner: bool = False  # The local user, or the holder of the gateway's own token.
    token: str = field(default="", repr=False)


@dataclass
class Call:
    tool: str  # Or the policy's name for the resource or the prompt.
    arguments: dict[str, Any]
    caller: Caller = Caller("")
    kind: Literal["tool", "resource", "prompt"] = "tool"
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    key: str | None = None
    approved: bool = False
    started: bool = False  # Has it been sent to the backend?
    audited: dict[str, Any] = field(default_factory=dict)  # The request, as the audit log may show it.
    decisions: list[Decision] = field(default_factory=list)
    evidence: dict[str, Any] = field(default_factory=dict)

    def note(self, guardrail: str, verdict: Verdict = "passed", detail: str = "") -> None:
        self.decisions.append({"guardrail": guardrail, "verdict": verdict, "detail": detail})

    def fingerprint(self) -> str:
        """Equal for two calls only when they ask for the same thing, in whatever order of keys."""
        return hashlib.sha256(json.dumps([self.tool, self.arguments], sort_keys=True).encode()).hexdigest()
