"""A Review in words."""

from mcplings.base.text import printable
from mcplings.review.report import Finding, Review, Tried
from mcplings.review.rules import RULES

MARKS = {"error": "✗", "warning": "!"}


def headline(review: Review) -> str:
    counts = {"error": review.count("error"), "warning": review.count("warning")}
    parts = [f"{count or 'no'} {kind}{'' if count == 1 else 's'}" for kind, count in counts.items()]
    ignored = f" ({review.ignored} ignored)" if review.ignored else ""
    return f"{' and '.join(parts).capitalize()}{ignored}{_extent(review.tried)}"


def _extent(tried: Tried) -> str:
    tools = f"{tried.called} of {_counted(tried.tools, 'tool')}"
    if not tried.called:
        return f", but nothing was tried: {tools} called" if tried.tools else ", but no tool was listed or called"
    said = f" in {_counted(tried.calls, 'call')} to {tools}"
    if never := tried.called - tried.succeeded:
        return f"{said}; {_counted(never, 'tool')} never succeeded"
    return said if tried.complete or tried.called < tried.tools else f"{said}; the review was cut short"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def groups(review: Review) -> list[list[Finding]]:
    """Findings that share a heading and a fix."""
    alike: dict[tuple[str, ...], list[Finding]] = {}
    for finding in review.findings:
        alike.setdefault((finding.rule, finding.severity, finding.fix), []).append(finding)
    return list(alike.values())


def coverage(review: Review) -> list[str]:
    """What was looked at, and what was not."""
    lines = [f"Reviewed {review.target}" + (f", speaking {review.protocol}." if review.protocol else ".")]
    if review.called:
        lines.append(f"Called: {', '.join(review.called)}.")
    if review.read:
        lines.append(f"Read: {', '.join(review.read)}.")
    if review.left_alone:
        names = ", ".join(review.left_alone)
        lines.append(f"Left alone, as they may change things: {names}. --call NAME adds one.")
    return [one_line(line) for line in [*lines, *review.notes]]


def one_line(text: str) -> str:
    """So that a server cannot write what looks like a line of ours."""
    return printable(text).replace("\n", r"\n")


def as_text(review: Review) -> str:
    lines = []
    for group in groups(review):
        first = group[0]
        lines.append(f"{MARKS[first.severity]} {first.severity}: {RULES[first.rule].title} [{first.rule}]")
        for finding in group:
            lines.append(f"  {one_line(finding.message)}")
            if finding.sent:
                lines.append(f"    Sent      {one_line(finding.sent)}")
            if finding.evidence:
                lines.append("    Evidence  " + printable(finding.evidence).replace("\n", f"\n{' ' * 12}│ "))
        lines += [f"  Fix     {first.fix}", f"  Lesson  {first.lesson}", ""]
    return "\n".join([*lines, *coverage(review), "", f"{headline(review)}."])
