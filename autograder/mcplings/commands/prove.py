"""`mcplings prove`."""

import click

from mcplings.authoring.current import current_exercises
from mcplings.authoring.proof import NotProvedHere, prove, prove_right_answers, prove_trace
from mcplings.authoring.trace import trace_file
from mcplings.grading.grader import Grader
from mcplings.verdict.report import new_seed


@click.command()
@click.argument("exercise_ids", metavar="[ID]...", nargs=-1)
@click.option("--seed", type=int, help="The seed of the hidden inputs.")
@click.option("--right", type=click.IntRange(1), metavar="N", help="Only grade the right answers, on N seeds.")
@click.option("--trace", is_flag=True, help="Only compare the task with its trace.")
def command(exercise_ids: tuple[str, ...], seed: int | None, right: int | None, trace: bool) -> int:
    """For authors: prove that checks pass right answers and catch wrong ones.

    By default, every exercise of the current course that has a proof folder.
    """
    exercises = current_exercises(exercise_ids)
    seed = new_seed() if seed is None else seed
    proved = True
    with Grader() as grader:
        for exercise in exercises:
            problems = [] if right or trace else list(prove(grader, exercise, seed))
            problems += prove_trace(grader, exercise, seed) if trace else []
            problems += prove_right_answers(grader, exercise, range(seed, seed + right)) if right else []
            proved &= not problems
            if all(isinstance(problem, NotProvedHere) for problem in problems):
                click.echo(f"– {exercise.id}: not proved here" if problems else f"✓ {exercise.id}")
            else:
                click.echo(f"✗ {exercise.id} (seed {seed})")
            for problem in problems:
                click.echo("    " + problem.replace("\n", "\n      "))
            if not (path := trace_file(exercise)).exists():
                click.echo(f"    Its task is not traced to its checks. To begin, make an empty {path}.")
    return 0 if proved else 1
