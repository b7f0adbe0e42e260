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
from mcplings.course.answers import Cell, read_text
from mcplings.course.catalog import KIT, MAX_MANIFEST_BYTES, SEED_FILE, Course, Exercise, Lesson
from mcplings.course.variants import filled

SUPPORT = "course"
ASSIGNMENT = "assignment.json"
NOTEBOOK, CLAIMED = "notebook.json", "claimed.json"
"""Where each student has their own task: the notebook without the tasks, and this student's. See claiming.py."""
NOTE_ID = "class-note"
"""The id of the notebook's first cell, which names the class and the due date."""


@dataclass(frozen=True)
class ReleasedLesson(Lesson):
    released: ClassVar[bool] = True

    @functools.cached_property
    def manifest(self) -> dict[str, Any]:
        about = _read_assignment(self.root)
        claimed = read_support(self.root / CLAIMED, "tasks")["tasks"] if (self.root / CLAIMED).exists() else {}
        for name in claimed.keys() & about.get("exercises", {}).keys():
            about["exercises"][name]["hints"] = claimed[name]["hints"]
            about["cells"] = filled(about["cells"], name, claimed[name]["task"], claimed[name]["starter"])
        return about

    @functools.cached_property
    def exercises(self) -> tuple[Exercise, ...]:
        if (self.root / NOTEBOOK).exists() and not (self.root / CLAIMED).exists():
            raise UsageError("Get your own task first: run start.ipynb, or `mcplings claim YOUR_ID` in its folder.")
        return super().exercises

    @functools.cached_property
    def cells(self) -> list[Cell]:
        return list(self.manifest.get("cells", ()))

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
    return read_support(root / ASSIGNMENT, "lesson")


def read_support(path: Path, *keys: str) -> dict[str, Any]:
    """A JSON object that has at least these keys."""
    try:
        found = dict(json.loads(read_text(path, MAX_MANIFEST_BYTES)))
        return found | {key: found[key] for key in keys}
    except (ValueError, TypeError, KeyError):
        raise UsageError(f"{path} is damaged. Take it from the assignment again.") from None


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
