"""Time `mcplings grade`, sandbox on, against stock `nbgrader autograde` in the same run.

    python benchmarks/class_grading.py                      100 submissions of lesson 01; exits 1 below TARGET
    python benchmarks/class_grading.py --lesson 02 --lesson 10 --count 30
    python benchmarks/class_grading.py --count 100 --count 1000 --stock 0
    python benchmarks/class_grading.py --busy --count 100 --stock 0

Each time is that of one whole command, start-up included, divided by its submissions. No two answers have the same
text, so none is spared, and both graders write the gradebook and autograded/.
Stock nbgrader gets the least that it can be asked: one server, started once, and one call.
Exits 1 if a right answer loses a point.
"""

import csv
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import click
import nbformat
import psutil
from mcplings.course.answers import answers_in
from mcplings.course.catalog import Course, Lesson
from nbformat.v4 import new_code_cell, new_notebook

TARGET = 20
SAMPLE_SECONDS = 1
STOCK_SERVER = """%%writefile adder.py
from fastmcp import FastMCP

mcp = FastMCP("adder")

@mcp.tool
def add(a: int, b: int) -> int:
    ### BEGIN SOLUTION
    return a + b
    ### END SOLUTION

mcp.run(show_banner=False)
"""
STOCK_TEST = """import pathlib, sys
from fastmcp import Client
from fastmcp.client.transports import StdioTransport

quiet = {"FASTMCP_CHECK_FOR_UPDATES": "off"}
adder = StdioTransport(sys.executable, ["adder.py"], env=quiet, keep_alive=False, log_file=pathlib.Path("adder.log"))
async with Client(adder) as client:
    assert (await client.call_tool("add", {"a": 40, "b": 2})).data == 42
"""


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    """Both in seconds for one submission."""
    peak_bytes: int
    stdout: str


def measure(folder: Path, count: int, *arguments: str) -> Cost:
    """The peak is of the memory of all the command's processes, with a shared page counted once."""

    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    began, cpu_before, peak = time.perf_counter(), cpu(), 0
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-m", *arguments], cwd=folder, env=env, stdout=pipe, stderr=pipe) as command:
        while command.returncode is None:
            try:
                stdout, stderr = command.communicate(timeout=SAMPLE_SECONDS)
            except subprocess.TimeoutExpired:
                peak = max(peak, sum(memory_under(command.pid)))
    if command.returncode:
        raise SystemExit(stderr.decode())
    return Cost((time.perf_counter() - began) / count, (cpu() - cpu_before) / count, peak, stdout.decode())


def memory_under(pid: int) -> Iterator[int]:
    with suppress(psutil.Error):
        for process in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
            with suppress(psutil.Error):
                yield process.memory_full_info().pss


def save(notebook: nbformat.NotebookNode, path: Path) -> None:
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(notebook), encoding="utf-8")


def stock_nbgrader(folder: Path, count: int) -> Cost:
    common = {"schema_version": 3, "task": False}
    answer = common | {"grade_id": "server", "solution": True, "grade": False, "locked": False}
    test = common | {"grade_id": "test", "solution": False, "grade": True, "locked": True, "points": 1}
    cells = [
        new_code_cell(text, metadata={"nbgrader": role}) for text, role in [(STOCK_SERVER, answer), (STOCK_TEST, test)]
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    save(new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / "source/adder/adder.ipynb")
    (folder / "nbgrader_config.py").write_text('c.CourseDirectory.course_id = "stock"\n', encoding="utf-8")
    measure(folder, 1, "nbgrader", "generate_assignment", "adder")
    notebook = nbformat.read(folder / "release/adder/adder.ipynb", as_version=4)
    notebook.cells[0].source = STOCK_SERVER
    for number in range(count):
        save(notebook, folder / f"submitted/s{number}/adder/adder.ipynb")
    cost = measure(folder, count, "nbgrader", "autograde", "adder")
    measure(folder, 1, "nbgrader", "export")
    with (folder / "grades.csv").open(encoding="utf-8") as grades:
        if [float(row["score"]) for row in csv.DictReader(grades)] != [1] * count:
            raise SystemExit("stock nbgrader did not give every right answer its point")
    return cost


def our_grader(folder: Path, lesson: Lesson, count: int, options: list[str]) -> Cost:
    notebook = nbformat.read(lesson.root / lesson.exercise_notebook, as_version=4)
    measure(folder.parent, 1, "mcplings", "teach", "init", folder.name)
    cells = {name: cell for cell in notebook.cells for name in answers_in([cell])}
    for number in range(count):
        for exercise in lesson.exercises:
            cells[exercise.id].source = f"%%exercise {exercise.id}\n{exercise.solution}\nSTUDENT = {number}\n"
        save(notebook, folder / f"submitted/s{number:04}/{lesson.id}/{lesson.id}.ipynb")
    cost = measure(folder, count, "mcplings", "grade", "submitted", "--json", *options)
    submissions = json.loads(cost.stdout)["submissions"]
    short = [each for each in submissions if each["score"] != each["points"]]
    if short or len(submissions) != count:
        raise SystemExit(f"{len(short)} of {len(submissions)} right submissions lost points: {short[:1]}")
    return cost


@contextmanager
def busy_core() -> Iterator[None]:
    # It ends by itself if we are killed. In a session of its own, the scheduler treats it as another user's work.
    spin = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(100_000))"
    with subprocess.Popen([sys.executable, "-c", spin], start_new_session=True) as spinner:
        try:
            yield
        finally:
            spinner.kill()


def show(name: str, count: int, cost: Cost, stock: Cost | None) -> None:
    ratios = f"{stock.wall / cost.wall:.1f} | {stock.cpu / cost.cpu:.1f}" if stock else " | "
    print(f"| {name} | {count} | {cost.wall:.3f} s | {cost.cpu:.3f} s | {ratios} | {cost.peak_bytes >> 20} MB |")


@click.command()
@click.option("--lesson", "lessons", multiple=True, default=["01"], help="May be given several times.")
@click.option("--count", "counts", multiple=True, default=[100], help="Submissions. May be given several times.")
@click.option("--stock", "stock_count", default=5, help="Submissions for stock nbgrader; 0 leaves it out.")
@click.option("--jobs", type=int, help="Passed on to `mcplings grade`.")
@click.option("--busy", is_flag=True, help="Keep every core busy with other work meanwhile.")
def main(lessons: list[str], counts: list[int], stock_count: int, jobs: int | None, busy: bool) -> None:
    cores, slow = len(os.sched_getaffinity(0)), False
    print("| grader | submissions | wall, each | CPU, each | times faster | times less CPU | peak memory |")
    print("| --- " * 7 + "|")
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for _ in range(cores * busy):
            stack.enter_context(busy_core())
        if stock := stock_nbgrader(root / "stock", stock_count) if stock_count else None:
            show("stock nbgrader", stock_count, stock, stock)
        for lesson in map(Course().lesson, lessons):
            for count in counts:
                cost = our_grader(root / f"{lesson.id}-{count}", lesson, count, [f"--jobs={jobs}"] if jobs else [])
                show(f"`{lesson.id}`, {count * len(lesson.exercises)} answers", count, cost, stock)
                slow |= bool(stock and lesson.id.startswith("01") and count >= 100 and stock.wall < TARGET * cost.wall)
    print(f"Every score was full. {cores} cores{', all kept busy' * busy}; load {os.getloadavg()[0]:.1f}.")
    sys.exit(f"Lesson 01 must be at least {TARGET} times faster." if slow else 0)


if __name__ == "__main__":
    main()
