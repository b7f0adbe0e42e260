"""`mcplings prove`."""

import click

from mcplings.authoring.current import current_exercises
from mcplings.authoring.proof import NotProvedHere, prove
from mcplings.grading.grader import Grader
from mcplings.verdict.report import new_seed


@click.command()
@click.argument("exercise_ids", metavar="[ID]...", nargs=-1)
@click.option("--seed", type=int, help="The seed of the hidden inputs.")
def command(exercise_ids: tuple[str, ...], seed: int | None) -> int:
    """For authors: prove that checks pass right answers and catch wrong ones.

    By default, every exercise of the current course that has a proof folder.
    """
    exercises = current_exercises(exercise_ids)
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
