"""What happened in a run, step by step: question, route, calls with the gateway's decisions, answer."""

import json
import re
from collections.abc import Callable
from typing import Any

from agent.keys import without_keys

Step = dict[str, Any]
"""`step` names its kind. A route has `tool`, `params` and `reason`. A call has `tool`, `arguments`, `result`,
`is_error` and `decisions`. Any other kind has `text`."""

SHOWN_CHARACTERS = 200


class Trace:
    def __init__(self, on_step: Callable[[Step], None] = lambda step: None) -> None:
        self.steps: list[Step] = []
        self._on_step = on_step

    def add(self, kind: str, **fields: Any) -> Step:
        step: Step = without_keys({"step": kind, **fields})
        self.steps.append(step)
        self._on_step(step)
        return step


def describe(step: Step) -> str:
    """A step as lines for a terminal."""
    if step["step"] == "route":
        rows = [("route", f"{step['tool']}: {step['reason']}")]
    elif step["step"] == "call":
        decisions = ", ".join(f"{each.get('guardrail')} {each.get('verdict')}" for each in step["decisions"])
        rows = [
            ("call", f"{step['tool']} {json.dumps(step['arguments'], ensure_ascii=False)}"),
            *([("gateway", decisions)] if decisions else []),
            ("error" if step["is_error"] else "result", step["result"]),
        ]
    else:
        rows = [(step["step"], step["text"])]
    return printable("\n".join(f"{label:<9} {_brief(text)}" for label, text in rows))


def _brief(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= SHOWN_CHARACTERS else line[: SHOWN_CHARACTERS - 1] + "…"


def printable(text: str) -> str:
    """A web page or a model must not be able to steer the terminal with control characters."""
    steering = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
    return re.sub(steering, lambda found: ascii(found[0])[1:-1], text)
