"""The way an answer fell short: in the parts that a learner reads, and by names that code and proofs can rely on."""

from typing import Self

from mcplings.base.text import shorten
from mcplings.checking.replay import MadeCall
from mcplings.verdict.report import Kind


class Tagged(str):
    """A message with names that stay when it is reworded or translated."""

    tags: tuple[str, ...] = ()


def tagged(tag: str, text: str) -> str:
    """The text, with a name by which a proof can ask for it: `tag = "..."` in wrong.toml."""
    return _with_tags(text, (tag, *tags_of(text)))


def tags_of(*texts: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(tag for text in texts if isinstance(text, Tagged) for tag in text.tags))


def joined(*texts: str, separator: str = "; ") -> str:
    """Several messages as one, with the tags of each."""
    return _with_tags(separator.join(filter(None, texts)), tags_of(*texts))


def _with_tags(text: str, tags: tuple[str, ...]) -> Tagged:
    message = Tagged(text)
    message.tags = tags
    return message


class Failure(AssertionError):
    """Raised by a check, or by the grader on its behalf."""

    def __init__(
        self,
        *,
        received: str,
        expected: str,
        next_step: str,
        sent: str = "",
        line: int | None = None,
        kind: Kind = "mismatch",
        general: bool = False,
    ) -> None:
        super().__init__()
        self.sent = sent
        self.received = received
        self.expected = expected
        self.next_step = next_step
        self.line = line
        """The line of the answer to look at."""
        self.kind = kind
        self.general = general
        """Its advice would suit any crash or hang, so a check's own is better."""
        self.printed = ""
        """What the answer printed meanwhile."""
        self.call: MadeCall | None = None
        """The tool call that failed."""

    @property
    def tags(self) -> tuple[str, ...]:
        return tags_of(self.sent, self.received, self.expected, self.next_step)

    def advise(self, next_step: str) -> Self:
        """Put this advice in place of the general kind."""
        if self.general:
            self.next_step, self.general = next_step, False
        return self

    def parts(self) -> dict[str, str]:
        parts = {"Sent": self.sent, "Received": self.received, "Expected": self.expected, "Next": self.next_step}
        return {label: shorten(text) for label, text in parts.items() if text}

    def __str__(self) -> str:
        return "\n".join(f"{label:<9} {text}" for label, text in self.parts().items())


class Observation:
    """What came of something that a check sent: a call, a run, a request or a listing."""

    sent: str
    breakdown: Failure | None = None
    """Something so wrong that no expectation can hold."""

    def __init__(self, sent: str) -> None:
        self.sent = sent

    @property
    def summary(self) -> str:
        """What a failure says was received, unless the check says."""
        return "no reply yet"

    def given(self, circumstance: str) -> Self:
        """Add to what a failure will say was sent, as in "the weather service answered 500"."""
        self.sent = joined(self.sent, circumstance)
        return self

    def failure(self, expected: str, next_step: str, received: str | None = None) -> Failure:
        """A subclass that knows of a deeper cause, such as a crash, reports that."""
        return Failure(sent=self.sent, received=received or self.summary, expected=expected, next_step=next_step)

    def expect(self, holds: object, expected: str, next_step: str, received: str | None = None) -> None:
        if self.breakdown:
            raise self.breakdown.advise(next_step)
        if not holds:
            raise self.failure(expected, next_step, received)
