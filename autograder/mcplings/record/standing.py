"""Where a student stands on a lesson. Every table, page, export and gradebook row shows what `standing` gives."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from mcplings.record.facts import (
    Basis,
    Checks,
    Choice,
    Comment,
    DueDate,
    Extension,
    Fact,
    Grading,
    HandIn,
    Mark,
    Part,
    Release,
    UnplacedUpload,
    every,
    latest,
)
from mcplings.record.hand_ins import counted, passed_over
from mcplings.record.students import Student
from mcplings.verdict.report import CheckResult, Report, whole

State = Literal["graded", "needs marking", "not graded", "missing"]
Penalty = Callable[[str, float, float], float | None]
"""As nbgrader's late plugins: from a student's id, their score and the seconds late to the points lost."""
Verdicts = Callable[[str], tuple[CheckResult, ...]]


@dataclass(frozen=True)
class PartScore:
    part: Part
    auto_score: float | None
    mark: Mark | None
    comment: str | None
    needs_marking: bool
    read_report: Callable[[], Report] | None = field(default=None, compare=False, repr=False)

    @property
    def report(self) -> Report | None:
        """Read when it is asked for, since a large class's would fill the memory."""
        return self.read_report() if self.read_report else None

    @property
    def score(self) -> float | None:
        given = self.mark.score if self.mark and self.mark.score is not None else self.auto_score
        return None if given is None else given + (self.mark and self.mark.extra_credit or 0)


@dataclass(frozen=True)
class Standing:
    student: Student
    lesson: str
    state: State
    parts: tuple[PartScore, ...]
    due: datetime | None
    """This student's own date."""
    hand_in: HandIn | None = None
    grading: Grading | None = None
    """Set when the state is graded or needs marking."""
    cause: str = ""
    """Why it is not graded."""
    notes: tuple[str, ...] = ()
    """They may quote a student's file name, so escape them."""
    penalty: float = 0

    @property
    def points(self) -> float:
        return _rounded(sum(each.part.points for each in self.parts))

    @property
    def earned(self) -> float:
        """Before the penalty."""
        return _rounded(sum(each.score or 0 for each in self.parts))

    @property
    def score(self) -> float:
        """Final only when the state is graded."""
        return _rounded(max(0, self.earned - self.penalty))

    @property
    def submitted(self) -> datetime | None:
        return self.hand_in.time if self.hand_in else None

    @property
    def untimed(self) -> bool:
        """There is a due date, and no time to hold against it."""
        return bool(self.due and not self.submitted)

    @property
    def seconds_late(self) -> float:
        """In whole seconds, as dates are: the last second of a day is in time to its end."""
        if not (self.submitted and self.due):
            return 0
        return max(0, (self.submitted.replace(microsecond=0) - self.due).total_seconds())

    @property
    def reports(self) -> list[Report]:
        return [each.read_report() for each in self.parts if each.read_report]

    def to_json(self) -> dict[str, Any]:
        return {
            "student": self.student.id,
            "lesson": self.lesson,
            "status": self.state,
            "raw_score": self.earned if self.grading else None,
            "late_penalty": self.penalty if self.grading else None,
            "score": self.score if self.grading else None,
            "points": self.points,
            "seed": self.grading.seed if self.grading else None,
            "exercises": [report.to_json() for report in self.reports],
            "notes": list(self.notes),
        } | ({"error": self.cause} if self.cause else {})


def standing(student: Student, facts: Sequence[Fact], verdicts: Verdicts, penalty: Penalty) -> Standing:
    """`facts` are those of one released lesson that concern this student or the whole class, oldest first."""
    release, hand_in = latest(Release, facts), counted(facts)
    assert release
    grading, cause = _grading(release, hand_in, facts) if hand_in else (None, _unplaced(facts))
    parts = tuple(_score(part, facts, hand_in, grading, verdicts) for part in release.parts)
    found = Standing(student, release.lesson, "missing", parts, due_for(facts), hand_in, grading, cause)
    if not grading:
        return replace(found, state="not graded") if cause else found

    lost = penalty(student.id, found.earned, found.seconds_late) if found.seconds_late else 0
    return replace(
        found,
        state="needs marking" if any(each.needs_marking for each in parts) else "graded",
        penalty=_rounded(max(0, min(lost or 0, found.earned))),
        notes=(*grading.notes, *_later_hand_in(facts)),
    )


def class_due(facts: Sequence[Fact]) -> datetime | None:
    due = latest(DueDate, facts)
    return due.time if due else None


def due_for(facts: Sequence[Fact]) -> datetime | None:
    """An extension never brings a date forward."""
    due, own = class_due(facts), latest(Extension, facts)
    return max(due, own.time) if due and own and own.time else due


def _grading(release: Release, hand_in: HandIn, facts: Sequence[Fact]) -> tuple[Grading | None, str]:
    """The last verdicts on these bytes under the lesson's present checks, or why there are none."""
    if hand_in.error:
        return None, hand_in.error
    checks, exercises = latest(Checks, facts), {part.name for part in release.parts if part.kind == "exercise"}
    tries = [each for each in every(Grading, facts) if each.work == hand_in.work]
    current = [each for each in tries if checks and each.checks == checks.digest]
    if done := [each for each in current if not each.fault and exercises <= each.verdicts.keys()]:
        return done[-1], ""
    if current and current[-1].fault:
        return None, current[-1].fault
    return None, f"{'The checks have changed. ' if tries else ''}Run `mcplings grade submitted`."


def _score(
    part: Part, facts: Sequence[Fact], hand_in: HandIn | None, grading: Grading | None, verdicts: Verdicts
) -> PartScore:
    auto, read_report = None, None
    if grading and part.kind == "exercise":
        read_report = functools.partial(_report, part, grading, verdicts)
        auto = read_report().score
    elif grading and part.name in grading.unanswered:
        auto = 0

    marks = [each for each in every(Mark, facts) if each.part == part.name]
    of_this_work = [each for each in marks if hand_in and each.basis and each.basis.work == hand_in.work]
    mark = next(reversed(of_this_work or marks), None)
    if mark and (mark.score is not None or mark.extra_credit):
        # It stays when the work or its score changes, but wants a second look.
        waits = not grading or mark.basis != Basis(grading.work, auto, part.points)
    else:
        waits = False
    waits |= auto is None and (mark is None or mark.score is None)
    comment = latest(Comment, (each for each in every(Comment, facts) if each.part == part.name))
    waits |= bool(comment and comment.text and hand_in and comment.work != hand_in.work and not of_this_work)
    return PartScore(part, auto, mark, comment.text if comment else None, waits, read_report)


def _report(part: Part, grading: Grading, verdicts: Verdicts) -> Report:
    return Report(part.name, whole(part.points), grading.seed, verdicts(grading.verdicts[part.name]))


def _unplaced(facts: Sequence[Fact]) -> str:
    chosen = max((place for place, fact in enumerate(facts) if isinstance(fact, Choice)), default=0)
    uploads = {each.name: each for each in every(UnplacedUpload, facts[chosen:])}
    names = [name for name, upload in uploads.items() if not upload.settled]
    return f"The upload {names[0]!r} may be theirs or another student's, and was not collected." if names else ""


def _later_hand_in(facts: Sequence[Fact]) -> list[str]:
    if not (later := passed_over(facts)):
        return []
    return [f"This is an earlier hand-in, since the last one {'cannot be read' if later.error else 'answers nothing'}."]


def _rounded(points: float) -> float:
    return whole(round(points, 2))
