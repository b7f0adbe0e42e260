"""One line of the doctor's report."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    status: Literal["ok", "note", "problem"]
    """A note is about something that only a part of the course needs."""
    text: str
    fix: str = ""
