"""What the tests of a class share: running its commands, and handing work in."""

import contextlib
import csv
import io
import json
import subprocess
import sys
import zipfile

import nbformat
from click.testing import CliRunner
from mcplings.batch.jobs import serial_pool
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.grading import ClassRun
from mcplings.cli import mcplings
from playwright.sync_api import expect
from support import PATIENT

LESSON = "01_first_server"
MARKER = "NOT_FOR_STUDENTS"
"""In every place of the class that a student must not see."""
POINTS = 25
"""Ten for each exercise, and five for the written answer."""
INTEGERS = ("float", "int")
"""The edit that makes the answers partly right."""
PARTLY, PARTLY_IN_THE_KIT = 15.6, 14.6
"""What they then earn in the tests' class, which has a private check, and with the kit's checks alone."""


def run(folder, *args, status=0):
    """A command in this process, which saves importing nbgrader each time. Its errors are raised."""
    with contextlib.chdir(folder):
        result = CliRunner().invoke(mcplings, list(map(str, args)), standalone_mode=False, catch_exceptions=False)
    assert status is None or (result.return_value or 0) == status, result.output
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


def grade(class_, grader):
    """As `mcplings grade`, with a warm grader and no sandbox. Gives each student's --json."""
    with contextlib.closing(ClassCourse(class_.root)) as fresh:
        batch = ClassRun(fresh, fresh.course.lessons, None, sandbox=False)
        list(batch.grade(serial_pool(grader)))
        return {row["student"]: row for row in (each.to_json() for each in batch.results())}


def mark(class_, student, score, comment=None, cell="why_stderr"):
    """What Formgrader does when a teacher marks an answer."""
    found = class_.gradebook.find_grade(cell, LESSON, LESSON, student)
    found.manual_score, found.needs_manual_grade = score, score is None and found.auto_score is None
    class_.gradebook.find_comment(cell.removesuffix("-checks"), LESSON, LESSON, student).manual_comment = comment
    class_.gradebook.db.commit()


def zipped(files, date=(2026, 3, 1, 12, 0, 0)):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, date), json.dumps(content) if isinstance(content, dict) else content)
    return data.getvalue()


def collect(class_, files, *options, status=0, **zip_options):
    (class_.root / "uploads.zip").write_bytes(zipped(files, **zip_options))
    return teach(class_, "collect", "01", "uploads.zip", *options, status=status)


def leave(exchange, student, notebook, at):
    """What `nbgrader submit` puts into the exchange."""
    folder = exchange / "mcp101/inbound" / f"{student}+{LESSON}+{at} UTC+random"
    folder.mkdir(parents=True)
    text = notebook if isinstance(notebook, str) else json.dumps(notebook)
    for name, content in {
        f"{LESSON}.ipynb": text,
        "timestamp.txt": f"{at} UTC",
        "submission_secret.txt": f"{student} {at}",
    }.items():
        (folder / name).write_text(content, encoding="utf-8")
    return folder


def scores(class_, *columns):
    """From the plain export: each student's status and score, or else these columns."""
    return {name: tuple(row[each] for each in columns or ("status", "score")) for name, row in grades(class_).items()}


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


def press(page, row, selector, outcome="Success"):
    """A button in a row of a Formgrader table. Each ends with a dialog."""
    page.locator("#main-table tr", has_text=row).locator(f"{selector} a").click()
    expect(page.locator(".modal.in .modal-title")).to_be_visible()
    dialog = page.locator(".modal.in")
    assert dialog.locator(".modal-title").inner_text() == outcome, dialog.inner_text()
    page.reload()
