"""`mcplings grade`."""

import json
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path

import click
import psutil
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from mcplings.base.errors import GraderFault, UsageError
from mcplings.batch.jobs import Pool, local_pool
from mcplings.batch.run import Batch, Entry, find_submissions
from mcplings.batch.submission import Submission
from mcplings.batch.verdicts import open_verdicts
from mcplings.classroom.course import ClassCourse, find_class
from mcplings.commands import json_option
from mcplings.sandbox.caps import MEMORY_BYTES
from mcplings.study.attempts import current_course
from mcplings.verdict.text import printable

WORKER_BYTES = 256 << 20


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--jobs", type=click.IntRange(min=1), help="Answers to grade at once. By default, one for each core.")
@click.option("--scheduler", metavar="ADDR", help="Grade on this Dask scheduler's workers.")
@click.option("--no-sandbox", is_flag=True, help="Run the submitted code with all your own rights.")
@click.option("--seed", type=int, help="The seed of the hidden inputs. By default, the class's or the folder's own.")
@json_option
def command(
    directory: Path, jobs: int | None, scheduler: str | None, no_sandbox: bool, seed: int | None, as_json: bool
) -> int:
    """Grade DIR/STUDENT/LESSON/*.ipynb, which is the layout of nbgrader's submitted/."""
    if jobs and scheduler:
        raise UsageError("With --scheduler, the Dask workers' threads decide how much runs at once: leave out --jobs.")
    class_ = find_class(directory)
    course = class_.course if class_ else current_course()
    directory = class_.root / "submitted" if class_ else directory
    found = find_submissions(directory, course)
    with ExitStack() as stack:
        if class_:
            stack.enter_context(closing(class_))
        verdicts = stack.enter_context(open_verdicts(directory))
        if seed is None:
            seed = class_.seed if class_ else verdicts.seed()
        batch = Batch(directory, course, seed, not no_sandbox, verdicts)
        with _pool(scheduler, jobs, not no_sandbox, hide=[course.root, directory]) as pool:
            entries = _run(batch, found, pool, class_)
        (_echo_json if as_json else _echo_table)(map(batch.submission, entries))
        missed = [each for each in map(batch.submission, entries) if each.error]
    click.echo(f"{len(entries)} submissions, {batch.graded} answers newly graded, seed {seed}.", err=True)
    if missed:
        first = f"{missed[0].student}/{missed[0].lesson}: {missed[0].error}"
        click.echo(_one_line(f"mcplings: {len(missed)} not graded. The first is {first}"), err=True)
        return (GraderFault if batch.faults else UsageError).exit_status
    return 0


def _pool(scheduler: str | None, jobs: int | None, sandbox: bool, hide: Sequence[Path]) -> AbstractContextManager[Pool]:
    if scheduler:
        from mcplings.batch.cluster import cluster_pool

        return cluster_pool(scheduler, sandbox)
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1
    fit_in_memory = psutil.virtual_memory().available // (MEMORY_BYTES + WORKER_BYTES)
    return local_pool(jobs or max(1, min(cores, fit_in_memory)), sandbox, hide)


def _run(batch: Batch, found: list[tuple[str, str]], pool: Pool, class_: ClassCourse | None) -> list[Entry]:
    entries = []
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=2, redirect_stdout=False) as bar:
        task = bar.add_task("Grading", total=len(found))
        for entry in batch.run(found, pool):
            if class_ and entry.submission.lesson in batch.lessons:
                class_.record(batch.submission(entry))
            entries.append(entry)
            bar.advance(task)
    return sorted(entries, key=lambda entry: (entry.submission.student, entry.submission.lesson))


def _echo_json(submissions: Iterable[Submission]) -> None:
    """One at a time, so that a large class is never in memory whole."""
    click.echo('{"submissions": [', nl=False)
    for number, submission in enumerate(submissions):
        click.echo(f"{',' if number else ''}\n{json.dumps(submission.to_json())}", nl=False)
    click.echo("\n]}")


def _echo_table(submissions: Iterable[Submission]) -> None:
    for each in submissions:
        verdict = f"not graded: {each.error}" if each.error else f"{each.score:g} of {each.points:g}"
        click.echo(_one_line(f"{each.student:<20} {each.lesson:<22} {verdict}"))
        capped = [(report, check) for report in each.reports for check in report.failures if check.kind == "cap"]
        for note in (*each.notes, *(f"{report.exercise}: {check.parts['Received']}." for report, check in capped)):
            click.echo(_one_line(f"    {note}"))


def _one_line(text: str) -> str:
    return printable(text).replace("\n", " ")
