import pytest
from mcplings.course.catalog import Course
from mcplings.verdict.text import as_text


@pytest.mark.sweep
@pytest.mark.parametrize("exercise", Course().exercises, ids=lambda exercise: exercise.id)
def test_the_solution_earns_full_marks_in_the_sandbox(sandboxed, exercise, request):
    report = sandboxed.grade(exercise, exercise.solution, seed=5)
    assert report.score == exercise.points, as_text(report)
    if any(check.status == "skipped" for check in report.checks):  # The sandbox must not be why.
        assert report == request.getfixturevalue("grader").grade(exercise, exercise.solution, seed=5)
