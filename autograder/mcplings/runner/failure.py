"""The way an answer fell short, in the parts that a learner reads."""

from mcplings.base.text import shorten


class Failure(AssertionError):
    """Raised by a check, or by the runner on its behalf. Any other exception in a check is our fault."""

    def __init__(
        self, *, received: str, expected: str, next_step: str, sent: str = "", line: int | None = None
    ) -> None:
        super().__init__()
        self.sent = sent
        self.received = received
        self.expected = expected
        self.next_step = next_step
        self.line = line
        """The line of the answer to look at."""

    def parts(self) -> dict[str, str]:
        parts = {"Sent": self.sent, "Received": self.received, "Expected": self.expected, "Next": self.next_step}
        return {label: shorten(text) for label, text in parts.items() if text}

    def __str__(self) -> str:
        return "\n".join(f"{label:<9} {text}" for label, text in self.parts().items())
