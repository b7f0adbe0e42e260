"""Grades every right answer on many seeds, several at once, and prints each one that does not pass."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import click
from mcplings.authoring.proof import right_answers
from mcplings.base.errors import GraderFault
from mcplings.course.catalog import Course, Exercise
from mcplings.grading.grader import Grader
from mcplings.verdict.text import as_text


def failures(exercise: Exercise, seeds: range) -> tuple[int, int]:
    """How many gradings fell short, and of how many."""
    answers, failed = right_answers(exercise), 0
    with Grader() as grader:
        for name, source in answers.items():
            for seed in seeds:
                try:
                    report = grader.grade(exercise, source, seed)
                    trouble = "" if report.passed else as_text(report)
                except GraderFault as fault:
                    trouble = str(fault)
                if trouble:
                    failed += 1
                    click.echo(f"{exercise.id}, {name}, seed {seed}:\n{trouble}\n")
    total = len(answers) * len(seeds)
    click.echo(f"{exercise.id}: {total - failed} of {total} passed, at a load of {os.getloadavg()[0]:.1f}")
    return failed, total


@click.command(help=__doc__)
@click.argument("names", metavar="[EXERCISE OR LESSON NUMBER]...", nargs=-1)
@click.option("--seeds", default=20, show_default=True)
@click.option("--jobs", default=3 * (os.cpu_count() or 1), help="Gradings at once. By default, three for each core.")
def main(names: tuple[str, ...], seeds: int, jobs: int) -> None:
    chosen = [e for e in Course().exercises if not names or {e.id, e.lesson.id[:2]} & set(names)]
    with ThreadPoolExecutor(jobs) as threads:
        counts = list(threads.map(lambda exercise: failures(exercise, range(1, seeds + 1)), chosen))
    failed, total = map(sum, zip(*counts, strict=True))
    click.echo(f"In all: {total - failed} of {total} passed.")
    sys.exit(failed > 0)


if __name__ == "__main__":
    main()
