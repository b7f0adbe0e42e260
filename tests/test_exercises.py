"""Every exercise is proved, and gets the same verdict from both runners."""

import os
import subprocess
import sys

import pytest
from mcplings.authoring.proof import NotProvedHere, prove
from mcplings.authoring.trace import trace_file
from mcplings.course.catalog import KIT, Course
from mcplings.course.folders import is_folder, unpack_folder
from mcplings.grading.grader import Grader

SEED = 4711
QUICK = ("01_",)
"""The proofs of the other lessons take minutes, so they are among the sweeps."""
each_exercise = pytest.mark.parametrize("exercise", Course().exercises, ids=lambda exercise: exercise.id)


def verdict(report):
    return report.score, [(check.id, check.status, check.line) for check in report.checks]


@pytest.fixture(scope="module")
def spawning_grader():
    with Grader({"MCPLINGS_RUNNER": "spawn"}) as grader:
        yield grader


@pytest.mark.parametrize(
    "exercise",
    [
        pytest.param(exercise, id=exercise.id, marks=() if exercise.lesson.id.startswith(QUICK) else pytest.mark.sweep)
        for exercise in Course().exercises
    ],
)
def test_proof(grader, exercise):
    problems = list(prove(grader, exercise, SEED))
    if problems and all(isinstance(each, NotProvedHere) for each in problems) and not os.environ.get("CI"):
        pytest.skip(problems[0])
    assert not problems, "\n".join(problems)


@pytest.mark.sweep
@each_exercise
def test_spawn_agrees_with_fork(grader, spawning_grader, exercise):
    spawned = spawning_grader.grade(exercise, exercise.solution, SEED + 1)
    assert spawned.passed, spawned.failures
    if any(check.status == "skipped" for check in spawned.checks):  # The runner must not be why.
        assert verdict(spawned) == verdict(grader.grade(exercise, exercise.solution, SEED + 1))


def test_every_task_is_traced(course):
    """The proof holds a trace to its task, but lets an exercise have none."""
    untraced = [exercise for exercise in course.exercises if not trace_file(exercise).exists()]
    assert [exercise.id for exercise in untraced] == []


def test_every_check_file_belongs_to_an_exercise(course):
    listed = {path for exercise in course.exercises for path in (*exercise.checks, exercise.visible_checks)}
    assert set(KIT.glob("autograder/checks/*/test_*.py")) == listed
    assert len({exercise.id for exercise in course.exercises}) == len(course.exercises)


def test_reference_answers_pass_ruff(course, tmp_path):
    """ruff skips a cell that begins with a magic it does not know."""
    for exercise in course.exercises:
        if is_folder(exercise.solution):
            unpack_folder(exercise.solution, tmp_path / exercise.id)
        else:
            (tmp_path / f"{exercise.id}.py").write_text(exercise.solution, encoding="utf-8")
    command = [sys.executable, "-m", "ruff", "check", "--no-cache", "--config", KIT / "pyproject.toml", tmp_path]
    linted = subprocess.run(command, capture_output=True, text=True, cwd=KIT)
    assert linted.returncode == 0, linted.stdout


def test_a_wrong_answer_meets_its_check_and_those_that_it_waits_for(grader, course):
    exercise = course.exercise("upstream_failures")
    source = exercise.solution.replace("timeout=TIMEOUT", "timeout=None")
    whole = verdict(grader.grade(exercise, source, SEED))[1]
    part = verdict(grader.grade(exercise, source, SEED, only="test_stalls"))[1]
    assert part == [each for each in whole if each in part]
    *gates, needed, aimed_at = [(check, status) for check, status, _ in part]
    assert (needed, aimed_at) == (("test_alert_is_sent", "passed"), ("test_stalls", "failed"))
    assert (gates[0], gates[-1]) == (("test_starts", "passed"), ("test_one_retry", "passed"))
