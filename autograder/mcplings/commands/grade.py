"""`mcplings grade`."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import psutil
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from mcplings.base.errors import GraderFault, UsageError
from mcplings.batch.jobs import Pool, local_pool
from mcplings.batch.run import FolderRun, find_submissions
from mcplings.batch.verdicts import open_verdicts
from mcplings.classroom.course import ClassCourse, find_class
from mcplings.commands import json_option
from mcplings.sandbox.caps import MEMORY_BYTES
from mcplings.similarity.lessons import SimilarWork
from mcplings.study.attempts import current_course
from mcplings.verdict.text import printable

# Importing nbgrader takes over a second, which grading a bare folder need not pay.
if TYPE_CHECKING:
    from mcplings.classroom.grading import ClassRun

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
    class_, sandbox = find_class(directory), not no_sandbox
    with ExitStack() as stack:
        if class_:
            hide = stack.enter_context(closing(class_)).private_folders
        else:
            course = current_course()
            hide = [course.root, directory]
        with ExitStack() as pools:
            # A local grader starts while the run is planned. A cluster is called only once the plan is sound.
            local = None if scheduler else pools.enter_context(_local_pool(jobs, sandbox, hide))
            if class_:
                run: FolderRun | ClassRun = _class_run(class_, seed, sandbox)
            else:
                run = FolderRun(directory, course, seed, sandbox, stack.enter_context(open_verdicts(directory)))
            pool = local or pools.enter_context(_cluster_pool(str(scheduler), sandbox))
            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            with Progress(*columns, console=Console(stderr=True), refresh_per_second=2, redirect_stdout=False) as bar:
                for _ in bar.track(run.grade(pool), len(run), description="Grading"):
                    pass
        count, missed = _echo(_rows(run), as_json)
    click.echo(f"{count} submissions, {run.batch.graded} answers newly graded, seed {run.seed}.", err=True)
    if missed:
        click.echo(_one_line(f"mcplings: {len(missed)} not graded. The first is {missed[0]}"), err=True)
    elif run.batch.faults:
        click.echo(_one_line(f"mcplings: earlier verdicts stand. {next(iter(run.batch.faults.values()))}"), err=True)
    return GraderFault.exit_status if run.batch.faults else UsageError.exit_status if missed else 0


def _class_run(class_: ClassCourse, seed: int | None, sandbox: bool) -> "ClassRun":
    from mcplings.classroom.grading import ClassRun

    run = ClassRun(class_, class_.course.lessons, seed, sandbox)
    if not run.lessons:
        find_submissions(class_.root / "submitted", class_.course)
    for name in run.unreleased:
        click.echo(f"{name} has the points that were released. To change them: mcplings teach release {name}", err=True)
    return run


def _cluster_pool(scheduler: str, sandbox: bool) -> AbstractContextManager[Pool]:
    from mcplings.batch.cluster import cluster_pool

    return cluster_pool(scheduler, sandbox)


def _local_pool(jobs: int | None, sandbox: bool, hide: Sequence[Path]) -> AbstractContextManager[Pool]:
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1
    fit_in_memory = psutil.virtual_memory().available // (MEMORY_BYTES + WORKER_BYTES)
    return local_pool(jobs or max(1, min(cores, fit_in_memory)), sandbox, hide)


def _rows(run: "FolderRun | ClassRun") -> Iterator[dict[str, Any]]:
    folders: dict[str, dict[str, Path]] = defaultdict(dict)
    for task in run.tasks:
        folders[task.lesson][task.student] = task.folder
    similar = {
        name: SimilarWork(lesson, folders[name]) for name, lesson in run.batch.lessons.items() if name in folders
    }
    for row in (result.to_json() for result in run.results()):
        for each in row["exercises"]:
            matches = similar[row["lesson"]].of(row["student"], each["exercise"]) if row["lesson"] in similar else []
            each["similar"] = [match.to_json() for match in matches]
        yield row


def _echo(rows: Iterable[dict[str, Any]], as_json: bool) -> tuple[int, list[str]]:
    """One at a time, so that a large class is never in memory whole. Gives their number, and those not graded."""
    count, missed = 0, []
    click.echo('{"submissions": [' * as_json, nl=False)
    for count, row in enumerate(rows, 1):
        if as_json:
            click.echo(f"{',' * (count > 1)}\n{json.dumps(row)}", nl=False)
        else:
            _echo_row(row)
        if "error" in row:
            missed.append(f"{row['student']}/{row['lesson']}: {row['error']}")
    click.echo("\n]}\n" * as_json, nl=False)
    return count, missed


def _echo_row(row: dict[str, Any]) -> None:
    verdict = f"not graded: {row['error']}" if "error" in row else f"{row['score']:g} of {row['points']:g}"
    if row.get("status") == "needs marking":
        verdict += " so far: needs marking"
    if row.get("late_penalty"):
        verdict += f" ({row['raw_score']:g}, less {row['late_penalty']:g} for lateness)"
    click.echo(_one_line(f"{row['student']:<20} {row['lesson']:<22} {verdict}"))
    capped = [(each, check) for each in row["exercises"] for check in each["checks"] if check["kind"] == "cap"]
    for note in (*row["notes"], *(f"{each['exercise']}: {check['parts']['Received']}." for each, check in capped)):
        click.echo(_one_line(f"    {note}"))
    for each in row["exercises"]:
        if alike := ", ".join(f"{match['to']} ({match['share']:.0%})" for match in each["similar"]):
            click.echo(_one_line(f"    {each['exercise']} is similar to: {alike}"))


def _one_line(text: str) -> str:
    return printable(text).replace("\n", " ")
