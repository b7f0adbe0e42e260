"""Grades the proofs' answers on many seeds, several at once, and prints each verdict that is not the one meant."""

import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import click
from mcplings.authoring.proof import right_answers, wrong_answers
from mcplings.base.errors import GraderFault
from mcplings.course.catalog import Course, Exercise
from mcplings.grading.grader import Grader
from mcplings.verdict.text import as_text


def troubles(exercise: Exercise, seeds: range, wrong: bool) -> Iterator[str]:
    """One for each grading: empty if a right answer passed, or a wrong one did not."""
    answers = {each.name: each.source for each in wrong_answers(exercise)} if wrong else right_answers(exercise)
    with Grader() as grader:
        for (name, source), seed in product(answers.items(), seeds):
            try:
                report = grader.grade(exercise, source, seed)
                trouble = as_text(report) if report.passed == wrong else ""
            except GraderFault as fault:
                trouble = str(fault)
            yield trouble and f"{exercise.id}, {name}, seed {seed}:\n{trouble}\n"


def tally(exercise: Exercise, seeds: range, wrong: bool) -> tuple[int, int]:
    """How many gradings fell short, and of how many."""
    outcomes = list(troubles(exercise, seeds, wrong))
    for trouble in filter(None, outcomes):
        click.echo(trouble)
    good = outcomes.count("")
    click.echo(f"{exercise.id}: {good} of {len(outcomes)} as meant, at a load of {os.getloadavg()[0]:.1f}")
    return len(outcomes) - good, len(outcomes)


@click.command(help=__doc__)
@click.argument("names", metavar="[EXERCISE OR LESSON NUMBER]...", nargs=-1)
@click.option("--seeds", default=20, show_default=True)
@click.option("--first", default=1, show_default=True, help="The first seed.")
@click.option("--wrong", is_flag=True, help="Grade the wrong answers, in place of the right ones.")
@click.option("--jobs", default=3 * (os.cpu_count() or 1), help="Gradings at once. By default, three for each core.")
def main(names: tuple[str, ...], seeds: int, first: int, wrong: bool, jobs: int) -> None:
    chosen = [e for e in Course().exercises if not names or {e.id, e.lesson.id[:2]} & set(names)]
    with ThreadPoolExecutor(jobs) as threads:
        counts = list(threads.map(lambda exercise: tally(exercise, range(first, first + seeds), wrong), chosen))
    failed, total = map(sum, zip(*counts, strict=True))
    click.echo(f"In all: {total - failed} of {total} as meant.")
    sys.exit(failed > 0)


if __name__ == "__main__":
    main()
