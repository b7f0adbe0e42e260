"""The outcome of a review. The terminal, the JSON and the notebook are views of it."""

from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from mcplings.review.rules import RULES, Severity


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    message: str
    evidence: str
    sent: str
    fix: str
    lesson: str
    tool: str | None
    """Or the resource, template or prompt."""


def found(
    rule: str,
    message: str,
    evidence: str = "",
    *,
    sent: str = "",
    tool: str | None = None,
    mild: bool = False,
    fix: str = "",
) -> Finding:
    """`fix` is shown as course text, so it never holds the server's."""
    usual = RULES[rule]
    severity: Severity = "warning" if mild else usual.severity
    return Finding(rule, severity, message, evidence, sent, fix or usual.fix, usual.lesson, tool)


@dataclass
class Tried:
    """How much of the server the verdict rests on."""

    tools: int = 0
    """How many it listed."""
    called: int = 0
    succeeded: int = 0
    """How many tools gave a result that was not an error. Of the others, we saw only how they fail."""
    calls: int = 0
    complete: bool = False
    """The whole list was read, and every tool in it got all of its calls and succeeded in one."""


@dataclass
class Review:
    target: str
    protocol: str | None = None
    """The version that was spoken, or None if the server never answered."""
    findings: list[Finding] = field(default_factory=list)
    called: list[str] = field(default_factory=list)
    left_alone: list[str] = field(default_factory=list)
    """The tools that were not called because they may change things."""
    read: list[str] = field(default_factory=list)
    """The resources, templates and prompts that were asked for."""
    notes: list[str] = field(default_factory=list)
    """What else the review could not look at."""
    tried: Tried = field(default_factory=Tried)
    ignored: int = 0
    """How many findings --ignore left out."""

    def add(self, *findings: Finding) -> None:
        """One finding of a rule for each tool: the first, unless a later one is more severe."""
        for new in findings:
            old = next((old for old in self.findings if (old.rule, old.tool) == (new.rule, new.tool)), None)
            if old is None:
                self.findings.append(new)
            elif (old.severity, new.severity) == ("warning", "error"):
                self.findings[self.findings.index(old)] = new

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def count(self, severity: Severity) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    @property
    def passed(self) -> bool:
        return not self.count("error")

    def cleaned(self, clean: Callable[[str], str]) -> "Review":
        """A copy with errors first, in which every text that is not our own has been through `clean`."""
        findings = [
            replace(
                finding,
                message=clean(finding.message),
                evidence=clean(finding.evidence),
                sent=clean(finding.sent),
                tool=finding.tool and clean(finding.tool),
            )
            for finding in sorted(self.findings, key=lambda finding: finding.severity != "error")
        ]
        lists = {name: [*map(clean, getattr(self, name))] for name in ("called", "left_alone", "read", "notes")}
        protocol = self.protocol and clean(self.protocol)
        return Review(clean(self.target), protocol, findings, **lists, tried=self.tried, ignored=self.ignored)

    def ignore(self, rules: Collection[str]) -> None:
        kept = [finding for finding in self.findings if finding.rule not in rules]
        self.findings, self.ignored = kept, self.ignored + len(self.findings) - len(kept)

    def to_json(self) -> dict[str, Any]:
        return {"passed": self.passed, **asdict(self)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        fields = {key: value for key, value in data.items() if key != "passed"}
        fields["findings"] = [Finding(**finding) for finding in data["findings"]]
        fields["tried"] = Tried(**data["tried"])
        return cls(**fields)
