"""What the checks make of one student's work on one lesson."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcplings.batch.handed_in import HandedIn
from mcplings.course.answers import MAX_ANSWER_BYTES
from mcplings.course.catalog import Exercise, Lesson
from mcplings.grading.grader import Grader
from mcplings.sandbox.grader import SandboxedGrader
from mcplings.verdict.report import CheckResult, Report, whole


@dataclass(frozen=True)
class Submission:
    student: str
    lesson: str
    points: float
    seed: int
    reports: tuple[Report, ...] = ()
    """One for each exercise of the lesson, in its order. None at all if there is an `error`."""
    notes: tuple[str, ...] = ()
    """For the feedback. They may quote a student's file name, so escape them."""
    error: str | None = None
    """Why it was not graded."""
    notebook: Path | None = None
    """The submitted notebook that gave the most answers."""

    @property
    def score(self) -> float | None:
        return None if self.error else whole(round(sum(report.score for report in self.reports), 6))

    def to_json(self) -> dict[str, Any]:
        return {
            "student": self.student,
            "lesson": self.lesson,
            "score": self.score,
            "points": whole(self.points),
            "seed": self.seed,
            "exercises": [report.to_json() for report in self.reports],
            "notes": list(self.notes),
        } | ({"error": self.error} if self.error else {})


def class_grader(sandbox: bool = True, hide: Sequence[Path] = ()) -> Grader:
    """A grader for code that nobody has read. `hide` names folders that it must not see, such as the course's."""
    return SandboxedGrader(hide) if sandbox else Grader()


def ungraded(lesson: Lesson, student: str, handed_in: HandedIn, seed: int) -> Submission:
    points = sum(exercise.points for exercise in lesson.exercises)
    return Submission(student, lesson.id, points, seed, (), handed_in.notes, handed_in.error, handed_in.notebook)


def refusal(exercise: Exercise, source: str | None) -> CheckResult | None:
    """The failure of an answer that is missing, or too large to run."""
    if source is None:
        received, next_step = "no such cell", "put the first line back, or add the cell again"
    elif (size := len(source.encode(errors="replace"))) > MAX_ANSWER_BYTES:
        received, next_step = f"a cell of {size:,} bytes", f"keep the program under {MAX_ANSWER_BYTES:,} bytes"
    else:
        return None
    expected = f"a cell that starts with %%exercise {exercise.id}, and holds the program"
    parts = {"Received": received, "Expected": expected, "Next": next_step}
    return CheckResult("answer_cell", "The notebook holds an answer", "failed", False, 1, parts)
