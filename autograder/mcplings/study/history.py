"""Going back over an exercise: earlier attempts, a fresh start and the reference answer."""

import difflib

from mcplings.base.errors import UsageError
from mcplings.course.catalog import Exercise
from mcplings.progress.store import Attempt
from mcplings.workspace import Workspace


def attempts_at(workspace: Workspace, exercise: Exercise) -> list[Attempt]:
    """Oldest first. A learner counts them from 1."""
    if attempts := workspace.progress.attempts(exercise.id):
        return attempts
    raise UsageError(f"You have made no attempt at {exercise.id} yet.")


def numbered(workspace: Workspace, exercise: Exercise, number: int | None) -> Attempt:
    """With no number, the latest."""
    attempts = attempts_at(workspace, exercise)
    if number is not None and not 1 <= number <= len(attempts):
        raise UsageError(f"There is no attempt {number} at {exercise.id}. The latest is number {len(attempts)}.")
    return attempts[(number or 0) - 1]


def listing(attempts: list[Attempt]) -> list[tuple[str, str, str, str]]:
    """For each attempt: its number, its local time, its score, and how it ended."""
    return [
        (
            str(number),
            f"{attempt.at.astimezone():%Y-%m-%d %H:%M}",
            f"{attempt.report.score:g} of {attempt.report.points:g}",
            f"✗ {attempt.report.failures[0].title}" if attempt.report.failures else "✓ passed",
        )
        for number, attempt in enumerate(attempts, 1)
    ]


def replace_answer(workspace: Workspace, exercise: Exercise, source: str) -> str:
    """Save `source` as the answer. Gives a sentence on where the earlier work is, if there is any."""
    if kept := workspace.save_answer(exercise.id, source):
        return f"What it held had not been graded, and is kept as answers/earlier/{kept.name}."
    return "Your earlier attempts are all kept." if workspace.progress.attempts(exercise.id) else ""


def restore_missing(workspace: Workspace) -> list[str]:
    """Save the latest attempt at each exercise that has no answer file. Gives their ids."""
    latest = {attempt.report.exercise: attempt.source for attempt in workspace.progress.attempts()}
    ids = [exercise.id for exercise in workspace.course.exercises]
    missing = [name for name in ids if name in latest and not workspace.answer_path(name).exists()]
    for name in missing:
        workspace.save_answer(name, latest[name])
    return missing


def comparison(workspace: Workspace, exercise: Exercise) -> list[str]:
    """A diff, with every line, from the latest passing answer to the reference. Empty if they are the same."""
    passed = [attempt for attempt in workspace.progress.attempts(exercise.id) if attempt.report.passed]
    if not passed:
        raise UsageError(f"Pass {exercise.id} first, and then compare. If you are stuck, take a hint.")
    yours, reference = passed[-1].source.splitlines(), exercise.solution.splitlines()
    headers = 3
    return list(difflib.unified_diff(yours, reference, n=len(yours) + len(reference), lineterm=""))[headers:]


def comparison_legend(diff: list[str]) -> str:
    if not diff:
        return "Your answer is the same as the reference."
    return "Both pass. Lines marked - are only in yours, and lines marked + only in the reference."
