"""Draws each student's own variants from the private seed, and puts into the students' copy what they may see."""

import hmac
import json
import shutil
import tempfile
from pathlib import Path

from mcplings.base.errors import GraderFault, UsageError
from mcplings.base.files import read_bytes, write_atomically
from mcplings.base.logins import student_key
from mcplings.classroom import handout
from mcplings.classroom.course import ClassCourse
from mcplings.course.catalog import Lesson
from mcplings.course.check_files import CHECKS, VISIBLE
from mcplings.course.claiming import COPIES, START, claim, copy_at
from mcplings.course.families import Drawn, Family
from mcplings.course.own_variants import VARIANTS, OwnLesson, families_in, read_stored, stored_at
from mcplings.course.released import SUPPORT, ReleasedCourse
from mcplings.course.variants import VISIBLE_CHECKS
from mcplings.grading.grader import Grader
from mcplings.verdict.text import as_text

TRIES = 20
"""At drawing rules that nobody in the class has yet. A class may be larger than its family."""


class Drawing:
    """Nothing is stored until `keep`, so that a release that is refused changes nothing."""

    def __init__(self, class_: ClassCourse, lesson: Lesson, grader: Grader) -> None:
        self._class, self._lesson, self._grader = class_, lesson, grader
        self._families = families_in(lesson)
        self._drawn = {
            name: {path: read_stored(path) for path in (lesson.root / VARIANTS / name).glob("*.json")}
            for name in self._families
        }

    def write(self, folder: Path, students: list[str]) -> None:
        """Add these students' tasks to the students' copy in `folder`."""
        (folder / SUPPORT / COPIES).mkdir(exist_ok=True)
        for name, family in self._families.items():
            checks = folder / SUPPORT / CHECKS / VISIBLE / f"test_{name}.py"
            if not checks.exists():
                write_atomically(checks, read_bytes(family.folder / VISIBLE_CHECKS))
        for student in students:
            drawn = {name: self._draw(name, family, student) for name, family in self._families.items()}
            own = OwnLesson(self._lesson.id, self._lesson.root, self._lesson, drawn)
            tasks = {
                name: {"task": each.task, "starter": each.starter, "hints": each.hints, "variant": each.shown}
                for name, each in own.variants.items()
            }
            write_atomically(copy_at(folder, student), json.dumps(tasks, indent=1).encode())
            for name, each in own.variants.items():
                is_new = not stored_at(self._lesson, name, student).exists()
                if is_new and not (report := self._grader.grade(each, each.solution)).passed:
                    raise UsageError(f"The reference answer to {student}'s {name} fails:\n{as_text(report)}")
            if student == students[0]:
                self._try_as(student, own, folder)

    def keep(self) -> None:
        for stored in self._drawn.values():
            for path in (path for path in stored if not path.exists()):
                write_atomically(path, json.dumps(stored[path], indent=1).encode())

    def _draw(self, name: str, family: Family, student: str) -> Drawn:
        stored, path = self._drawn[name], stored_at(self._lesson, name, student)
        if path not in stored:
            taken = [each["rules"] for each in stored.values()]
            for attempt in range(TRIES):
                about = f"variant {name} {student_key(student)} {attempt}".encode()
                seed = hmac.digest(str(self._class.seed).encode(), about, "sha256").hex()
                stored[path] = family.draw(f"class {seed}")
                if stored[path]["rules"] not in taken:
                    break
        return stored[path]

    def _try_as(self, student: str, own: OwnLesson, folder: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            claim(copy := shutil.copytree(folder, Path(scratch, own.id)), student)
            for name, each in own.variants.items():
                try:
                    report = self._grader.grade(ReleasedCourse(copy).exercise(name), each.solution)
                except GraderFault as fault:
                    raise UsageError(f"The visible checks of {name} do not run on their own: {fault.cause}") from None
                if hidden := [check.id for check in report.checks if check.hidden]:
                    place = each.family.folder / VISIBLE_CHECKS
                    raise UsageError(f"{hidden[0]} is not marked visible=True, but is in {place}, which students get.")
                if not report.passed:
                    raise UsageError(f"The reference answer to {name} fails its visible checks:\n{as_text(report)}")


def draw_for_newcomers(class_: ClassCourse, lesson: Lesson) -> list[str]:
    """Add those who have no task yet to each copy that students can still get. Gives their ids."""
    folder = class_.handout(lesson.id)
    if not (families_in(lesson) and (folder / START).exists()):
        return []
    with class_.locked(), tempfile.TemporaryDirectory() as scratch:
        if not (new := [each.id for each in class_.record.students().present if not copy_at(folder, each.id).exists()]):
            return []
        with Grader() as grader:
            drawing = Drawing(class_, lesson, grader)
            drawing.write(draft := shutil.copytree(folder, Path(scratch, lesson.id)), new)
        drawing.keep()
        for place in (place for place in handout.folders(class_, lesson) if (place / START).exists()):
            for student in new:
                write_atomically(copy_at(place, student), read_bytes(copy_at(draft, student)), like=place / START)
        if handout.zip_path(class_, lesson).exists():
            handout.write_zip(class_, lesson)
    return new
