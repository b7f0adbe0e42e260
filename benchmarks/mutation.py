"""Grades the mutants of the reference answers, and prints those that pass with no reason on record."""

import hashlib
import shelve
import sys
import tempfile
from collections import Counter
from pathlib import Path

import click
from mcplings.base.errors import GraderFault
from mcplings.course.catalog import KIT, Course

sys.path.insert(0, str(KIT / "scripts"))
from mutants import SEED, harmless, hasty_grader, mutants_of

TARGET = 0.95


@click.command(help=__doc__)
@click.argument("names", metavar="[EXERCISE OR LESSON NUMBER]...", nargs=-1)
@click.option("--memory", type=click.Path(path_type=Path), help="A folder; skip what an earlier run noted as caught.")
def main(names: tuple[str, ...], memory: Path | None) -> None:
    chosen = [e for e in Course().exercises if not names or {e.id, e.lesson.id[:2]} & set(names)]
    total: Counter[str] = Counter()
    with hasty_grader() as grader, tempfile.TemporaryDirectory() as scratch:
        for exercise in chosen:
            if not grader.grade(exercise, exercise.solution, SEED).passed:
                raise click.ClickException(f"The solution of {exercise.id} does not pass.")
            excused, count = harmless(exercise), Counter[str]()
            with shelve.open(Path(memory or scratch, exercise.id)) as caught:
                for mutant in mutants_of(exercise):
                    key, outcome = hashlib.sha256(mutant.source.encode()).hexdigest(), "caught"
                    try:
                        if key in caught or not grader.grade(exercise, mutant.source, SEED).passed:
                            caught[key] = True
                        else:
                            outcome = "harmless" if mutant.name in excused else "missed"
                    except GraderFault as fault:
                        outcome = "missed"
                        click.echo(fault)
                    count[outcome] += 1
                    if outcome == "missed":
                        click.echo(f"  - {mutant.before}\n  + {mutant.name}")
            click.echo(f"{exercise.id}: {_tally(count)}\n")
            total += count
    share = total["caught"] / ((total["caught"] + total["missed"]) or 1)
    click.echo(f"In all: {_tally(total)}. Of those that are not harmless, {share:.1%} fail.")
    sys.exit(share < TARGET)


def _tally(count: Counter[str]) -> str:
    return ", ".join(f"{count[outcome]} {outcome}" for outcome in ("caught", "harmless", "missed"))


if __name__ == "__main__":
    main()
