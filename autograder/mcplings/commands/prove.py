"""`mcplings prove`."""

from pathlib import Path

import click

from mcplings.authoring.build import current_course
from mcplings.authoring.proof import NotProvedHere, evidence, prove
from mcplings.base.errors import UsageError
from mcplings.course.catalog import KIT
from mcplings.grading.grader import Grader
from mcplings.verdict.report import new_seed


@click.command()
@click.argument("exercise_ids", metavar="[ID]...", nargs=-1)
@click.option("--seed", type=int, help="The seed of the hidden inputs.")
def command(exercise_ids: tuple[str, ...], seed: int | None) -> int:
    """For authors: prove that checks pass right answers and catch wrong ones.

    By default, every exercise of the current course that has a proof folder.
    """
    here = Path.cwd()
    root = next((place for place in [here, *here.parents] if (place / "nbgrader_config.py").is_file()), KIT)
    course = current_course(root)
    exercises = [course.exercise(name) for name in exercise_ids] or [
        exercise for exercise in course.exercises if evidence(exercise).is_dir()
    ]
    if not exercises:
        raise UsageError(f"No exercise has right and wrong answers in {root / 'course'}.")
    seed = new_seed() if seed is None else seed
    proved = True
    with Grader() as grader:
        for exercise in exercises:
            problems = list(prove(grader, exercise, seed))
            proved &= not problems
            if all(isinstance(problem, NotProvedHere) for problem in problems):
                click.echo(f"– {exercise.id}: not proved here" if problems else f"✓ {exercise.id}")
            else:
                click.echo(f"✗ {exercise.id} (seed {seed})")
            for problem in problems:
                click.echo("    " + problem.replace("\n", "\n      "))
    return 0 if proved else 1
