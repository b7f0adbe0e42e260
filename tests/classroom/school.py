"""What the tests of a class share: running its commands, and handing work in."""

import contextlib
import csv
import json
import subprocess
import sys

import nbformat
from click.testing import CliRunner
from mcplings.batch.submission import grade_submission
from mcplings.cli import mcplings
from support import PATIENT

LESSON = "01_first_server"
MARKER = "PLANTED"
"""In every place of the class that a student must not see."""
POINTS = 25
"""Ten for each exercise, and five for the written answer."""


def run(folder, *args, status=0):
    """A command in this process, which saves importing nbgrader each time. Its errors are raised."""
    with contextlib.chdir(folder):
        result = CliRunner().invoke(mcplings, list(map(str, args)), standalone_mode=False, catch_exceptions=False)
    assert (result.return_value or 0) == status, result.output
    return result.output


def teach(class_, *args, status=0):
    return run(class_.root, "teach", *args, status=status)


def nbgrader(folder, *args):
    command = [sys.executable, "-m", "nbgrader", *args]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=PATIENT * 3)


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def answered(class_, *edits, why=None):
    """The released notebook with the reference answers in it, after these edits to them."""
    notebook = nbformat.read(class_.handout(LESSON) / f"{LESSON}.ipynb", as_version=4)
    solutions = {exercise.id: exercise.solution for exercise in class_.course.lesson(LESSON).exercises}
    for cell in notebook.cells:
        name = cell.metadata.get("nbgrader", {}).get("grade_id")
        if name in solutions:
            cell.source = f"%%exercise {name}\n{solutions[name]}".replace(f"  # {MARKER}", "")
            for old, new in edits:
                cell.source = cell.source.replace(old, new)
        elif name == "why_stderr" and why:
            cell.source = why
    return notebook


def hand_in(class_, student, notebook, at=None, name=LESSON):
    folder = class_.folder("submitted", student, LESSON)
    folder.mkdir(parents=True, exist_ok=True)
    text = notebook if isinstance(notebook, str) else json.dumps(notebook)
    (folder / f"{name}.ipynb").write_text(text, encoding="utf-8")
    if at:
        (folder / "timestamp.txt").write_text(f"{at} UTC", encoding="utf-8")
    return folder


def grade(class_, grader, student):
    folder = class_.folder("submitted", student, LESSON)
    submission = grade_submission(grader, class_.course.lesson(LESSON), student, folder, class_.seed)
    class_.record(submission)
    return submission


def mark(class_, student, score, comment=None):
    """What Formgrader does when a teacher marks the written answer."""
    where = ("why_stderr", LESSON, LESSON, student)
    found = class_.gradebook.find_grade(*where)
    found.manual_score, found.needs_manual_grade = score, False
    class_.gradebook.find_comment(*where).manual_comment = comment
    class_.gradebook.db.commit()


def exported(class_, *options):
    teach(class_, "export", "-o", "grades.csv", *options)
    with (class_.root / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def grades(class_):
    header, *rows = exported(class_)
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def enrol(class_, text):
    (class_.root / "roster.csv").write_text(text, encoding="utf-8")
    return teach(class_, "roster", "roster.csv")


def share(class_, exchange):
    exchange.mkdir()
    edit(
        class_.root / "nbgrader_config.py",
        '# c.Exchange.root = "/srv/nbgrader/exchange"',
        f"c.Exchange.root = {str(exchange)!r}",
    )
