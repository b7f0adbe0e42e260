"""`mcplings mutate`."""

import shelve
import tempfile
from collections import Counter
from pathlib import Path

import click

from mcplings.authoring.current import authored_course, course_root, current_exercises, current_lesson
from mcplings.base.errors import UsageError
from mcplings.course.catalog import KIT, Course


@click.command()
@click.argument("names", metavar="[ID or LESSON NUMBER]...", nargs=-1)
@click.option(
    "--memory",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder; skip what an earlier run noted there as caught.",
)
def command(names: tuple[str, ...], memory: Path | None) -> int:
    """For authors: grade small changes to a reference answer, and print those that still pass.

    By default, of every exercise of the current course that has a proof folder.
    """
    try:
        from mcplings.authoring.mutants import hasty_grader, outcomes
    except ModuleNotFoundError as error:
        raise UsageError(
            f"mutate needs {error.name}, which is left out on Intel Macs and on Windows on Arm, where it must be "
            "compiled. With Rust and a C compiler installed, run: pip install 'mutmut==3.10.*'"
        ) from None

    total: Counter[str] = Counter()
    exercises = current_exercises([each for name in names for each in _ids(name)])
    with hasty_grader() as grader, tempfile.TemporaryDirectory() as scratch:
        for exercise in exercises:
            count: Counter[str] = Counter()
            with shelve.open(Path(memory or scratch, exercise.id)) as caught:
                for mutant, outcome, fault in outcomes(grader, exercise, caught):
                    count[outcome] += 1
                    if outcome == "missed":
                        click.echo(f"  - {mutant.before}\n  + {mutant.name}" + (f"\n    {fault}" if fault else ""))
            click.echo(f"{exercise.id}: {_tally(count)}\n")
            total += count
    harmful = total["caught"] + total["missed"]
    share = f" Of those that are not harmless, {total['caught'] / harmful:.1%} fail." if harmful else ""
    click.echo(f"In all: {_tally(total)}.{share}")
    return 1 if total["missed"] else 0


def _ids(name: str) -> list[str]:
    if not name.isdigit():
        return [name]
    root = course_root()
    lesson = current_lesson(authored_course(root).lesson(name)) if root else Course(KIT).lesson(name)
    return [exercise.id for exercise in lesson.exercises]


def _tally(count: Counter[str]) -> str:
    return ", ".join(f"{count[outcome]} {outcome}" for outcome in ("caught", "harmless", "missed"))
