"""What a learner does to an exercise, the same from a notebook and from a terminal."""

from dataclasses import replace
from pathlib import Path

from mcplings.base.errors import UsageError
from mcplings.course.catalog import Course, Exercise
from mcplings.course.released import course_at
from mcplings.grading.grader import Grader
from mcplings.verdict.report import Report
from mcplings.workspace import Workspace


class NotRecorded(UsageError):
    """The answer was graded, and the disk would not take the attempt. The verdict is still worth showing."""

    def __init__(self, cause: UsageError, report: Report) -> None:
        super().__init__(f"This attempt was not recorded. {cause}")
        self.report = report


def current_course() -> Course:
    return course_at(Path.cwd())


def attempt(
    workspace: Workspace | None, grader: Grader, exercise: Exercise, source: str, seed: int | None = None
) -> Report:
    """Grade an answer and, in a workspace, record it."""
    report = replace(grader.grade(exercise, source, seed), visible_only=exercise.lesson.released)
    try:
        if workspace:
            workspace.progress.record_attempt(source, report)
    except UsageError as error:
        raise NotRecorded(error, report) from None
    return report


def hints_seen(workspace: Workspace, exercise: Exercise) -> tuple[str, ...]:
    return exercise.hints[: workspace.progress.hints_shown().get(exercise.id, 0)]


def take_hint(workspace: Workspace, exercise: Exercise) -> tuple[str, ...]:
    """Uncover one more hint, if one is left. Gives all that are now uncovered."""
    if not exercise.hints:
        raise UsageError(f"{exercise.id} has no hints.")
    seen = len(hints_seen(workspace, exercise))
    if seen < len(exercise.hints):
        workspace.progress.record_hint(exercise.id, seen + 1)
    return exercise.hints[: seen + 1]
