"""Time `teach export` and `teach report` on a large class.

    python benchmarks/class_export.py                  1,000 students, lesson 01; exits 1 over the targets
    python benchmarks/class_export.py --lesson 01 --lesson 02

Each figure is that of one whole command, start-up included. A third of the class leaves an exercise undone, and a
third is late. Every notebook has bytes of its own; the answers repeat, so that grading them is quick.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click
from mcplings.course.answers import answers_in
from mcplings.course.catalog import Course, Lesson

CPU_SECONDS, MEGABYTES = 6, 130


def measure(folder: Path, *arguments: str) -> tuple[float, float]:
    """Seconds of CPU, and the peak of memory in megabytes."""
    command = subprocess.Popen([sys.executable, "-m", "mcplings", *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(command.pid, 0)
    if status:
        raise SystemExit(f"mcplings {' '.join(arguments)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def hand_in(root: Path, lesson: Lesson, number: int) -> None:
    notebook = json.loads((root / lesson.exercise_notebook).read_bytes())
    notebook["metadata"]["student"] = number
    done = {exercise.id: exercise.solution for exercise in lesson.exercises[number % 3 == 0 :]}
    for cell in notebook["cells"]:
        for name in answers_in([cell]).keys() & done.keys():
            cell["source"] = f"%%exercise {name}\n{done[name]}"
    folder = root / "submitted" / f"s{number:04}" / lesson.id
    folder.mkdir(parents=True)
    (folder / f"{lesson.id}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    (folder / "timestamp.txt").write_text(f"2027-03-0{1 + (number % 3 == 1)} 12:00:00 UTC", encoding="utf-8")


@click.command()
@click.option("--lesson", "names", multiple=True, default=["01"], help="May be given several times.")
@click.option("--count", default=1000, help="Students.")
def main(names: list[str], count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "class")
        measure(root.parent, "teach", "init", root.name, "--late-penalty=10")
        for lesson in map(Course().lesson, names):
            measure(root, "teach", "due", lesson.id, "2027-03-01T23:00Z")
            measure(root, "teach", "release", lesson.id)
            for number in range(count):
                hand_in(root, lesson, number)
        measure(root, "grade", "submitted")
        costs = {name: measure(root, "teach", name) for name in ("export", "report")}
    print("| command | CPU | peak memory |\n| --- | --- | --- |")
    for name, (seconds, megabytes) in costs.items():
        print(f"| `teach {name}` | {seconds:.1f} s | {megabytes:.0f} MB |")
    if any(seconds > CPU_SECONDS or megabytes > MEGABYTES for seconds, megabytes in costs.values()):
        sys.exit(f"The targets are {CPU_SECONDS} s and {MEGABYTES} MB.")


if __name__ == "__main__":
    main()
