"""Gives a learner a fresh exercise of a family, in a notebook of its own."""

import random
from dataclasses import dataclass
from pathlib import Path

from mcplings.base.errors import UsageError
from mcplings.course.cells import write_notebook
from mcplings.course.families import families_of, family_named
from mcplings.course.variants import Variant, practice
from mcplings.progress.practice import practised
from mcplings.workspace import Workspace

SEEDS = range(1000, 100_000)
"""Short enough to type, since the seed is part of the exercise's id."""


@dataclass(frozen=True)
class Begun:
    exercise: Variant
    notebook: Path
    is_new: bool
    reason: str
    """Why this family, if the learner named none."""


def begin_practice(workspace: Workspace, name: str | None = None, seed: int | None = None) -> Begun:
    """A notebook that is there already stays as it is."""
    course, attempts, reason = workspace.course, workspace.progress.attempts(), ""
    if not families_of(course.root):
        raise UsageError(f"{workspace.root} has nothing to practise. Run this in the workspace of `mcplings start`.")
    if name is None:
        family, reason = next((each.family, each.reason) for each in practised(course, attempts) if each.reason)
    else:
        family = family_named(course.root, name)
    if seed is None:
        seen = {each.report.exercise for each in attempts} | {path.stem for path in workspace.root.glob("practice/*")}
        seed = random.choice([each for each in SEEDS if f"{family.id}_{each}" not in seen])
    exercise = practice(family, seed)
    path = workspace.root / exercise.lesson.exercise_notebook
    if is_new := not path.exists():
        *cells, answer, _test_cell = exercise.lesson.cells
        write_notebook(path, [*cells, {**answer, "source": f"%%exercise {exercise.id}\n{exercise.starter}".rstrip()}])
    return Begun(exercise, path, is_new, reason)
