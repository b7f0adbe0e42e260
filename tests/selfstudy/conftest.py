import pytest
from mcplings.verdict.report import CheckResult, Report

CHECKS = ("The server starts.", "An unknown city is an error.")


@pytest.fixture
def record(workspace):
    """Records an attempt without the cost of grading it. `fails` is the title of the check that it failed."""

    def record(exercise_id, source, fails=None, into=workspace):
        titles = dict.fromkeys(filter(None, [*CHECKS, fails]))
        checks = [
            CheckResult(f"test_{number}", title, "failed" if title == fails else "passed", hidden=True, weight=1)
            for number, title in enumerate(titles)
        ]
        points = workspace.course.exercise(exercise_id).points
        into.progress.record_attempt(source, Report(exercise_id, points, 1, tuple(checks)))

    return record
