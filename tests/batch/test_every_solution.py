import pytest
from mcplings.course.catalog import Course
from mcplings.grading.text import as_text


@pytest.mark.parametrize("exercise", Course().exercises, ids=lambda exercise: exercise.id)
def test_the_solution_earns_full_marks_in_the_sandbox(sandboxed, exercise):
    report = sandboxed.grade(exercise, exercise.solution, seed=5)
    assert report.score == exercise.points, as_text(report)
