"""A call's way through the gateway: where it passed, and where it stopped."""

from dataclasses import dataclass

from fastmcp.client.client import CallToolResult
from IPython.display import display

from mcplings.base.errors import UsageError
from mcplings.base.text import shorten
from mcplings.client.protocol import as_objects
from mcplings.notebook.html import bundle, render

BEFORE = ("visibility", "validation", "paths", "domains", "commands", "idempotency", "confirmation")
AFTER = ("timeout", "evidence", "normalize")
ONLY_REFUSE = {"rate_limit": "visibility", "pins": "validation", "write_back": "confirmation"}
"""These leave a decision only when they refuse. Each is drawn before the step that it names."""
MARKS = {"passed": "✓", "changed": "✎", "replayed": "↺", "refused": "✗", "not needed": "–", "not reached": "·"}
STOPS = ("refused", "replayed")


@dataclass(frozen=True)
class Step:
    name: str
    verdict: str
    detail: str = ""

    @property
    def mark(self) -> str:
        return MARKS.get(self.verdict, "?")


def show_guardrails(result: CallToolResult, title: str = "") -> None:
    """Draw the decisions that the finished gateway put in a result's `_meta`."""
    decisions = [
        Step(str(each.get("guardrail")), str(each.get("verdict")), str(each.get("detail") or ""))
        for each in as_objects((result.meta or {}).get("gateway/decisions"))
    ]
    if not decisions:
        raise UsageError("This result has no gateway/decisions in its _meta. Call through servers/gateway.")
    steps, outcome = way_of(decisions), outcome_of(decisions[-1], result.is_error)
    text = shorten("\n".join(block.text for block in result.content if block.type == "text"))
    notes = [step for step in decisions if step.detail and step.verdict != "refused"]
    html = render("guardrails", title=title, steps=steps, notes=notes, outcome=outcome, text=text, bad=result.is_error)
    line = " → ".join(f"{step.mark} {step.name}" for step in steps)
    display(bundle(html, "\n".join(filter(None, [title, line, f"{outcome} {text}"]))), raw=True)


def way_of(decisions: list[Step]) -> list[Step]:
    """Every step in order, with the backend between the guardrails that come before it and those that come after."""
    made = {step.name: step for step in decisions}
    if made.keys() & AFTER:
        made.setdefault("backend", Step("backend", "passed"))
    names = [*BEFORE, "backend", *AFTER]
    for name in ONLY_REFUSE.keys() & made.keys():
        names.insert(names.index(ONLY_REFUSE[name]), name)
    names += [name for name in made if name not in names]
    last = max(map(names.index, made)) if decisions[-1].verdict in STOPS else len(names)
    if "gateway" in made:  # A fault can come at any step, so nothing is known of those that left no decision.
        last = 0
    return [made.get(name) or Step(name, "not needed" if i < last else "not reached") for i, name in enumerate(names)]


def outcome_of(last: Step, is_error: bool) -> str:
    if last.verdict == "replayed":
        return "Replayed, and not run again."
    if last.verdict != "refused":
        return "The backend answered with an error." if is_error else "The backend answered."
    return f"Stopped at {last.name}" + (", before the backend." if last.name in (*BEFORE, *ONLY_REFUSE) else ".")
