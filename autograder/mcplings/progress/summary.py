"""Where a learner stands in the course: the one reading of the database that every view shows."""

from dataclasses import dataclass
from typing import Any, Literal

from mcplings.course.catalog import Course, Exercise
from mcplings.grading.report import whole
from mcplings.progress.store import Progress

State = Literal["passed", "tried", "not started"]


@dataclass(frozen=True)
class Standing:
    exercise: Exercise
    state: State
    score: float
    """The best so far."""
    attempts: int
    hints: int


@dataclass(frozen=True)
class Summary:
    standings: list[Standing]

    @property
    def score(self) -> float:
        return whole(round(sum(standing.score for standing in self.standings), 1))

    @property
    def points(self) -> float:
        return sum(standing.exercise.points for standing in self.standings)

    @property
    def next(self) -> Exercise | None:
        return next((standing.exercise for standing in self.standings if standing.state != "passed"), None)

    def ids(self, state: State) -> list[str]:
        return [standing.exercise.id for standing in self.standings if standing.state == state]

    def to_json(self) -> dict[str, Any]:
        return {
            "passed": self.ids("passed"),
            "tried": self.ids("tried"),
            "next": self.next.id if self.next else None,
            "score": self.score,
            "points": self.points,
            "exercises": [
                {
                    "id": standing.exercise.id,
                    "lesson": standing.exercise.lesson.id,
                    "status": standing.state,
                    "score": whole(standing.score),
                    "points": standing.exercise.points,
                    "attempts": standing.attempts,
                    "hints": standing.hints,
                }
                for standing in self.standings
            ],
        }


def summarize(course: Course, progress: Progress) -> Summary:
    attempts, hints = progress.attempts(), progress.hints_shown()
    standings = []
    for exercise in course.exercises:
        reports = [attempt.report for attempt in attempts if attempt.report.exercise == exercise.id]
        state: State = "passed" if any(each.passed for each in reports) else "tried" if reports else "not started"
        best = max((report.score for report in reports), default=0)
        standings.append(Standing(exercise, state, best, len(reports), hints.get(exercise.id, 0)))
    return Summary(standings)
