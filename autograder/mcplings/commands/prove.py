"""`mcplings prove`."""

import click

from mcplings.authoring.current import course_root, current_exercises
from mcplings.authoring.family_proof import SEEDS, FamilyProof, family_behind
from mcplings.authoring.proof import NotProvedHere, prove, prove_right_answers, prove_trace
from mcplings.authoring.trace import trace_file
from mcplings.course.catalog import KIT
from mcplings.grading.grader import Grader
from mcplings.verdict.report import new_seed


@click.command()
@click.argument("exercise_ids", metavar="[ID]...", nargs=-1)
@click.option("--seed", type=int, help="The seed of the hidden inputs.")
@click.option("--right", type=click.IntRange(1), metavar="N", help="Only grade the right answers, on N seeds.")
@click.option("--trace", is_flag=True, help="Only compare the task with its trace.")
@click.option(
    "--seeds", type=click.IntRange(1), default=SEEDS, show_default=True, help="How many variants of a family."
)
def command(exercise_ids: tuple[str, ...], seed: int | None, right: int | None, trace: bool, seeds: int) -> int:
    """For authors: prove that checks pass right answers and catch wrong ones.

    By default, every exercise of the current course that has a proof folder. An ID may also be a family's.
    """
    families = {name: family for name in exercise_ids if (family := family_behind(course_root() or KIT, name))}
    others = [name for name in exercise_ids if name not in families]
    exercises = current_exercises(others) if others or not families else []
    seed = new_seed() if seed is None else seed
    proved = True
    with Grader() as grader:
        for family in dict.fromkeys(families.values()):
            proof = FamilyProof(grader, family, range(seed, seed + (right or seeds)))
            problems = list(proof.right_answers() if right else proof.problems())
            proved &= not problems
            click.echo(f"✗ {family.id} (seed {seed})" if problems else f"✓ {family.id}: {proof}")
            for problem in problems:
                click.echo("    " + problem.replace("\n", "\n      "))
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
