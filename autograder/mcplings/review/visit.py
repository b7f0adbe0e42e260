"""The requests of one review: their limits, a new link after a breakdown, and what is looked for in every reply."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mcplings.client.protocol import Message, Mode
from mcplings.review.link import Breakdown, Link
from mcplings.review.opening import Way, connect
from mcplings.review.pins import Pin
from mcplings.review.replies import secret_findings
from mcplings.review.report import Finding, Review, found
from mcplings.review.target import Target

MAX_BREAKDOWNS = 3
CALLING_SECONDS = 300
STALLED = "A second request got no reply while every thread of the server slept. It was answered after that wait."


@dataclass(frozen=True)
class Options:
    seconds: float
    """The time limit for each reply."""
    calls: Mapping[str, Message | None] = field(default_factory=dict)
    """Tools to call even if they are not read-only, each with its arguments or None."""
    mode: Mode | None = None
    pin: Pin | None = None
    """What was approved earlier."""
    save_pin: Path | None = None


class Unanswered(Exception):
    """A request was not sent, or got no reply. The report already says why."""


@dataclass
class Visit:
    target: Target
    options: Options
    report: Review
    way: Way
    link: Link
    breakdowns: int = 0
    broken: bool = False
    began: float = field(default_factory=time.monotonic)

    def obstacle(self) -> str | None:
        """Why no more can be asked. If nothing is in the way, the link is ready."""
        if time.monotonic() - self.began > max(CALLING_SECONDS, 5 * self.options.seconds):
            return "time ran out"
        if self.breakdowns < MAX_BREAKDOWNS and (self.broken or self.link.worn):
            self.report.add(*self.link.hang_up())
            try:
                self.link, self.broken = connect(self.way, self.report), False
            except Breakdown:
                self.breakdowns = MAX_BREAKDOWNS
        return "the server kept breaking down" if self.breakdowns >= MAX_BREAKDOWNS else None

    def ask(
        self, method: str, params: Message, sent: str, name: str | None = None, input_schema: Message | None = None
    ) -> Message:
        """The whole reply. `name` is that of the tool, resource or prompt, and `sent` is the request in words."""
        if why := self.obstacle():
            self.report.note(f"{name or method} did not get all of its requests, because {why}.")
            raise Unanswered
        self.report.tried.calls += method == "tools/call"
        try:
            reply = self.link.request(method, params, input_schema)
        except Breakdown as failure:
            self.broken = True
            self.breakdowns += 1
            if failure.kind == "hang" and self.link.progressed:
                self.report.note(f"{name or method} reported progress, but did not finish within --timeout.")
            elif failure.kind == "flood" and method == "resources/read":  # A file may be that large.
                self.report.note(f"{name} is more than a review reads.")
            else:
                self.report.add(_broken(failure, method, sent, name))
            raise Unanswered from None
        self.report.add(*secret_findings(reply, self.target.secrets, sent, name))
        if name and self.link.stalled:
            message = f"While {name} waits, the server answers nobody."
            self.report.add(found("blocking-call", message, STALLED, sent=sent, tool=name))
        return reply


def _broken(failure: Breakdown, method: str, sent: str, name: str | None) -> Finding:
    rule = failure.kind if failure.kind in ("hang", "flood") else "crash"
    kind = "call of" if method == "tools/call" else "request for"
    during = f"During a {kind} {name}" if name else "While listing what it offers"
    return found(rule, f"{during}, the server {failure.what}.", failure.evidence, sent=sent, tool=name)
