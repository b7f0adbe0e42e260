"""A class's lesson as one student has it, with their own variant of each exercise that names a family.

variants/EXERCISE/STUDENT.json is what was drawn for them. It is written once, so that no later edit to the family or
to the private seed changes a task that has gone out. Grading reads that, and nothing that a notebook says.
"""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mcplings.base.errors import UsageError
from mcplings.base.logins import student_key
from mcplings.course.answers import Cell, read_text
from mcplings.course.catalog import MAX_MANIFEST_BYTES, Exercise, Lesson
from mcplings.course.families import Drawn, Family, family_named
from mcplings.course.variants import Variant, filled, variant

VARIANTS = "variants"


@dataclass(frozen=True)
class OwnLesson(Lesson):
    common: Lesson
    drawn: Mapping[str, Drawn] = field(hash=False)
    """By exercise."""

    @functools.cached_property
    def manifest(self) -> dict[str, Any]:
        return self.common.manifest

    @functools.cached_property
    def variants(self) -> dict[str, Variant]:
        families = families_in(self.common)
        return {
            each.id: variant(each.id, each.title, self, families[each.id], self.drawn[each.id])
            for each in self.common.exercises
            if each.id in self.drawn
        }

    @functools.cached_property
    def exercises(self) -> tuple[Exercise, ...]:
        return tuple(self.variants.get(each.id, each) for each in self.common.exercises)

    @functools.cached_property
    def cells(self) -> list[Cell]:
        cells = self.common.cells
        for each in self.variants.values():
            cells = filled(cells, each.id, each.task, each.program)
        return cells


def families_in(lesson: Lesson) -> dict[str, Family]:
    """By the exercise that is drawn from each."""
    entries = lesson.manifest.get("exercises", {})
    return {name: family_named(lesson.root, entry["family"]) for name, entry in entries.items() if "family" in entry}


def stored_at(lesson: Lesson, exercise_id: str, student: str) -> Path:
    return lesson.root / VARIANTS / exercise_id / f"{student_key(student)}.json"


def read_stored(path: Path) -> Drawn:
    try:
        return dict(json.loads(read_text(path, MAX_MANIFEST_BYTES)))
    except (ValueError, TypeError):
        raise UsageError(f"{path} is damaged. Put it back from a copy of the class's folder.") from None


def lesson_for(lesson: Lesson, student: str) -> Lesson:
    """The lesson itself if it has no families, or if this student was given none of their own."""
    paths = {name: stored_at(lesson, name, student) for name in families_in(lesson)}
    if not paths or not all(map(Path.is_file, paths.values())):
        return lesson
    return OwnLesson(lesson.id, lesson.root, lesson, {name: read_stored(path) for name, path in paths.items()})


def lesson_to_grade(lesson: Lesson, student: str) -> Lesson:
    if (own := lesson_for(lesson, student)) is lesson and families_in(lesson):
        raise UsageError(f"{student} was given no variant of {lesson.id}. Enrol them, and release it again.")
    return own
