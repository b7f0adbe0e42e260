"""The course as a student of a class gets it: one lesson, with no solutions and only the visible checks.

    LESSON/LESSON.ipynb
    LESSON/course/assignment.json       the class, the titles, the hints and the starters
    LESSON/course/autograder/checks/    the visible checks

Such a folder is a workspace of its own, so class work and self-study keep separate answers and progress.
"""

import functools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from mcplings.base.errors import UsageError
from mcplings.course.answers import read_text
from mcplings.course.catalog import KIT, MAX_MANIFEST_BYTES, SEED_FILE, Course, Lesson

SUPPORT = "course"
ASSIGNMENT = "assignment.json"
NOTE_ID = "class-note"
"""The id of the notebook's first cell, which names the class and the due date."""


@dataclass(frozen=True)
class ReleasedLesson(Lesson):
    released: ClassVar[bool] = True

    @functools.cached_property
    def manifest(self) -> dict[str, Any]:
        return _read_assignment(self.root)

    @property
    def source(self) -> Path:
        return self.root / ASSIGNMENT

    @property
    def lesson_notebook(self) -> str:
        return f"../lessons/{self.id}.ipynb"

    @property
    def exercise_notebook(self) -> str:
        return f"{self.id}.ipynb"


class ReleasedCourse(Course):
    def __init__(self, folder: Path) -> None:
        self.root = folder / SUPPORT
        self.lessons = [ReleasedLesson(_read_assignment(self.root)["lesson"], self.root)]


def _read_assignment(root: Path) -> dict[str, Any]:
    try:
        assignment = dict(json.loads(read_text(root / ASSIGNMENT, MAX_MANIFEST_BYTES)))
        return assignment | {"lesson": assignment["lesson"]}
    except (ValueError, TypeError, KeyError):
        raise UsageError(f"{root / ASSIGNMENT} is damaged. Take it from the assignment again.") from None


def is_assignment(folder: Path) -> bool:
    return (folder / SUPPORT / ASSIGNMENT).is_file()


def course_at(folder: Path) -> Course:
    """The assignment or the teacher's class that the folder is in; otherwise the kit."""
    for place in (folder, *folder.parents):
        if is_assignment(place):
            return ReleasedCourse(place)
        if (place / SEED_FILE).is_file():
            return Course(place)
    return Course(KIT)
