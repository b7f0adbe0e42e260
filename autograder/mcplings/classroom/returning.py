"""Writes feedback for work that has its final score, and for no other."""

import io
import zipfile
from collections.abc import Callable
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_output

from mcplings.base.files import read_bytes, write_atomically
from mcplings.classroom import sync
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.results import feedback_path, write_feedback
from mcplings.course.catalog import Lesson
from mcplings.record.facts import Feedback, every
from mcplings.record.hand_ins import seed_round
from mcplings.record.standing import Standing


def write_pages(class_: ClassCourse, lesson: Lesson, wanted: Callable[[str], bool] = bool) -> list[Standing]:
    """Gives the standings of the students wanted. Those that are graded now have a page in feedback/."""
    with class_.locked():
        sync.assigned(class_, (lesson.id,))
        record = class_.record
        everyone = [each for each in sync.standings(class_, lesson) if wanted(each.student.id)]
        ready = [each for each in everyone if each.state == "graded"]
        rounds = [
            seed_round(record.facts(lesson.id, each.student.id), each.grading.work) for each in ready if each.grading
        ]
        shown = [each.round for each in every(Feedback, record.facts(lesson.id))]
        if max(rounds, default=-1) > max(shown, default=-1):
            with record.transaction():  # Before any page exists.
                record.add(Feedback(lesson=lesson.id, round=max(rounds)))
        for each in ready:
            write_feedback(class_, lesson, each)
    return everyone


def write_zip(class_: ClassCourse, ready: list[Standing], path: Path) -> None:
    """Each page is named so that the LMS gives it to the student whose upload it is about."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for each in ready:
            assert each.hand_in
            page = read_bytes(feedback_path(class_, each)).decode()
            prefix = each.hand_in.prefix if each.hand_in.lms else f"{each.student.id}_"
            if each.hand_in.lms == "canvas":  # Canvas gives a returned file the name of the student's notebook.
                archive.writestr(f"{prefix}feedback.ipynb", _as_notebook(page))
            else:
                archive.writestr(f"{prefix}feedback.html", page)
    write_atomically(path, data.getvalue())


def _as_notebook(page: str) -> str:
    output = new_output("display_data", {"text/html": page[page.index("<main>") :]})
    return str(nbformat.writes(new_notebook(cells=[new_code_cell("# Feedback", outputs=[output])])))
