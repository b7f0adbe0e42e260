"""A seeded sample of what `mcplings mutate` grades in full."""

from random import Random

import pytest
from mcplings.authoring.mutants import SEED, harmless, hasty_grader, mutants_of
from mcplings.course.catalog import Course


@pytest.fixture(scope="module")
def grader():
    with hasty_grader() as hasty:
        yield hasty


@pytest.mark.sweep
@pytest.mark.parametrize("exercise", Course().exercises, ids=lambda exercise: exercise.id)
def test_a_harmful_mutant_fails(grader, exercise):
    mutants, excused = mutants_of(exercise), harmless(exercise)
    assert excused <= {mutant.name for mutant in mutants}, "harmless.toml names a mutant that no longer exists"
    mutant = Random(exercise.id).choice([mutant for mutant in mutants if mutant.name not in excused])
    assert not grader.grade(exercise, mutant.source, SEED).passed, f"{mutant.before} became {mutant.after}"
