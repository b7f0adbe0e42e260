"""The errors that mcplings reports to a person in one line.

McplingsError
├── UsageError     wrong use or unreadable input: the person can put it right
│   └── UnknownName
└── GraderFault    a fault of ours: never scored against an answer
"""

import difflib
from collections.abc import Iterable


class McplingsError(Exception):
    exit_status = 2

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through our code."""
        return [str(self)]


class UsageError(McplingsError):
    """Wrong use or unreadable input."""


class GraderFault(McplingsError):
    """The grader itself broke, so there is no verdict."""

    exit_status = 3

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        return (
            f"This is a fault in the grader, not in the answer, and nothing was scored: {self.cause.rstrip('.')}. "
            "`mcplings doctor` may find the reason."
        )


class UnknownName(UsageError):
    suggestion = ""
    """The end of the message, which offers the nearest name."""


def unknown(kind: str, name: str, known: Iterable[str]) -> UnknownName:
    """The error for a name that does not exist, with the nearest one that does."""
    nearest = difflib.get_close_matches(name.lower(), list(known), n=1, cutoff=0)
    advice = f" Did you mean {nearest[0]!r}?" if nearest else ""
    error = UnknownName(f"There is no {kind} {name!r}.{advice}")
    error.suggestion = advice
    return error
