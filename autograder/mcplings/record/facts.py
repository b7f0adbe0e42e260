"""All that a grade can depend on. The names of these classes and of their fields are a stored format.

Times are in UTC and carry no zone, as in nbgrader's gradebook.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, TypeVar

Kind = TypeVar("Kind", bound="Fact")
BY_TEACHER = "teacher"


@dataclass(frozen=True, kw_only=True)
class Fact:
    student: str = ""
    """As it was spelled. Empty in a fact about the whole class."""
    lesson: str = ""
    """Empty in a fact about the roster."""


@dataclass(frozen=True, kw_only=True)
class Enrolment(Fact):
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""


@dataclass(frozen=True, kw_only=True)
class Withdrawal(Fact):
    """The student has left the class. A later Enrolment brings them back, with all their work."""


@dataclass(frozen=True)
class Part:
    """Something in a lesson that carries points."""

    name: str
    kind: Literal["exercise", "written", "task", "test"]
    """Checks grade an exercise. The teacher marks the rest, which are nbgrader's kinds of cell."""
    points: float
    cell_type: str = "code"


@dataclass(frozen=True, kw_only=True)
class Release(Fact):
    parts: tuple[Part, ...]


@dataclass(frozen=True, kw_only=True)
class DueDate(Fact):
    time: datetime | None


@dataclass(frozen=True, kw_only=True)
class Extension(Fact):
    time: datetime | None


@dataclass(frozen=True, kw_only=True)
class HandIn(Fact):
    work: str
    """A digest of the notebooks' bytes."""
    folder: str
    """Where the record keeps them."""
    time: datetime | None = None
    """When it was handed in, if that is known."""
    seen: datetime
    """The date on the files, by the local clock as in a zip. It orders hand-ins that have no time."""
    serial: int | None = None
    """Canvas's number for the upload. A later one has a higher number."""
    error: str | None = None
    """Why it cannot be graded."""
    blank: bool = False
    """Whether it answers nothing."""
    lms: str = ""
    prefix: str = ""
    """What the LMS put before the file's name, and wants back on the feedback."""
    secret: str = ""
    """nbgrader's key to the feedback in the exchange."""
    origin: str = ""
    """BY_TEACHER, or the folder in the exchange as it then was, so that it is looked into once."""


@dataclass(frozen=True, kw_only=True)
class Choice(Fact):
    """The teacher says which hand-in counts."""

    number: int | None
    """Its place among the student's hand-ins of the lesson, from 1. None sets them all aside."""


@dataclass(frozen=True, kw_only=True)
class UnplacedUpload(Fact):
    """An upload that is this student's or another's. Until that is settled, neither counts as missing."""

    name: str
    settled: bool = False


@dataclass(frozen=True, kw_only=True)
class Checks(Fact):
    """The checks that a lesson is graded by from now on."""

    digest: str


@dataclass(frozen=True, kw_only=True)
class Grading(Fact):
    work: str
    checks: str
    seed: int
    verdicts: dict[str, str] = field(default_factory=dict)
    """For each exercise, the key of its verdict."""
    unanswered: tuple[str, ...] = ()
    """The written questions that were left empty."""
    notes: tuple[str, ...] = ()
    fault: str | None = None
    """Why the grader gave no verdicts."""


@dataclass(frozen=True)
class Basis:
    """What the teacher had before them when they marked."""

    work: str
    auto_score: float | None
    points: float


@dataclass(frozen=True, kw_only=True)
class Mark(Fact):
    part: str
    score: float | None
    extra_credit: float | None = None
    basis: Basis | None
    """None if that is not known, which asks for a second look."""


@dataclass(frozen=True, kw_only=True)
class Comment(Fact):
    part: str
    text: str | None
    work: str | None
    """What it was written about, if that is known."""


@dataclass(frozen=True, kw_only=True)
class Feedback(Fact):
    """Pages now exist that show inputs of this round of seeds."""

    round: int


KINDS = {kind.__name__: kind for kind in Fact.__subclasses__()}


def every(kind: type[Kind], facts: Iterable[Fact]) -> list[Kind]:
    return [fact for fact in facts if isinstance(fact, kind)]


def latest(kind: type[Kind], facts: Iterable[Fact]) -> Kind | None:
    return next(reversed(every(kind, facts)), None)


def in_utc(time: datetime) -> datetime:
    """A time with no zone is taken as this machine's."""
    return time.astimezone(UTC).replace(tzinfo=None)


def local(time: datetime) -> datetime:
    return time.replace(tzinfo=UTC).astimezone().replace(tzinfo=None)
