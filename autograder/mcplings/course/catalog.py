"""The lessons and exercises of a course, read from its solutions/ folder.

`lesson.toml` gives titles, hints and questions. The notebook beside it gives the code and the points.
"""

import functools
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from mcplings.base.errors import UsageError, unknown
from mcplings.course.answers import Cell, answers_in, as_file, grading_of, read_cells, read_text, source_of
from mcplings.course.check_files import CHECKS, VISIBLE
from mcplings.course.folders import is_folder, named_folder
from mcplings.course.regions import solution_of, starter_of
from mcplings.verdict.report import whole

PACKAGE = Path(__file__).resolve().parent.parent
KIT = PACKAGE / "kit" if (PACKAGE / "kit").is_dir() else PACKAGE.parent.parent
"""The course that ships with mcplings: inside the package in a wheel, and the checkout otherwise."""

CONFIG_FILE = "nbgrader_config.py"
SEED_FILE = "private-seed.txt"
"""`teach init` writes it, so it also marks a class's folder."""

MAX_MANIFEST_BYTES = 1_000_000
TEST_CELL_SUFFIX = "-checks"
"""An answer cell's grade id is the exercise's id, and its test cell's has this added."""


@dataclass(frozen=True)
class Exercise:
    id: str
    title: str
    hints: tuple[str, ...]
    lesson: "Lesson"

    @property
    def points(self) -> float:
        for grading in map(grading_of, self.lesson.cells):
            if grading.get("grade_id") == self.id + TEST_CELL_SUFFIX:
                return whole(grading.get("points", 0))
        raise UsageError(f"{self.lesson.source} has no test cell with the id {self.id}{TEST_CELL_SUFFIX}.")

    @property
    def link(self) -> str:
        """Its notebook, at the cell that holds its heading."""
        heading = ""
        for cell in self.lesson.cells:
            if cell.get("cell_type") == "markdown" and source_of(cell).startswith("## ") and "id" in cell:
                heading = f"#cell-id={cell['id']}"
            elif grading_of(cell).get("grade_id") == self.id:
                break
        return self.lesson.exercise_notebook + heading

    @property
    def starter(self) -> str:
        return as_file(starter_of(self._cell))

    @property
    def takes_a_folder(self) -> bool:
        return is_folder(self.starter) or named_folder(self.starter) is not None

    @property
    def solution(self) -> str:
        if self.lesson.released:
            raise UsageError(f"{self.id} is part of a class's assignment, which comes with no reference answer.")
        return as_file(solution_of(self._cell))

    @property
    def checks(self) -> list[Path]:
        """The files to run: the exercise's own, and then a teacher's private one if there is one."""
        # A student may have unzipped a new release over one of version 1, which kept its checks in the other place.
        only_visible = self.visible_checks.is_file() and (self.lesson.released or not self.all_checks.exists())
        own = self.visible_checks if only_visible else self.all_checks
        return [own, self.private_checks] if self.private_checks.is_file() else [own]

    @property
    def visible_checks(self) -> Path:
        return self.lesson.root / CHECKS / VISIBLE / f"test_{self.id}.py"

    @property
    def all_checks(self) -> Path:
        """It holds the hidden checks, and names the visible ones among them."""
        return self.lesson.root / CHECKS / self.lesson.id / f"test_{self.id}.py"

    @property
    def private_checks(self) -> Path:
        return self.lesson.root / CHECKS / self.lesson.id / "private" / f"test_{self.id}.py"

    @property
    def _cell(self) -> str:
        found = answers_in(self.lesson.cells).get(self.id)
        if not found:
            raise UsageError(f"{self.lesson.source} has no cell that starts with %%exercise {self.id}.")
        return found[-1]


@dataclass(frozen=True)
class Lesson:
    id: str
    root: Path
    released: ClassVar[bool] = False
    """Whether this is a student's copy from a class, with no solutions and only the visible checks."""

    @functools.cached_property
    def manifest(self) -> dict[str, Any]:
        path = self.source.with_name("lesson.toml")
        try:
            return tomllib.loads(read_text(path, MAX_MANIFEST_BYTES))
        except tomllib.TOMLDecodeError as error:
            raise UsageError(f"{path} is not valid TOML: {error}.") from None

    @property
    def title(self) -> str:
        return str(self.manifest.get("title", self.id))

    @functools.cached_property
    def exercises(self) -> tuple[Exercise, ...]:
        return tuple(
            Exercise(name, entry.get("title", name), tuple(map(str.strip, entry.get("hints", ()))), self)
            for name, entry in self.manifest.get("exercises", {}).items()
        )

    @property
    def text(self) -> Path:
        """The folder of what is written by hand, from which the notebooks are built."""
        return self.root / "course" / self.id

    @property
    def source(self) -> Path:
        """The notebook with the reference answers."""
        return self.root / "solutions" / self.id / f"{self.id}.ipynb"

    @property
    def lesson_notebook(self) -> str:
        """Relative to a course or a workspace."""
        return f"lessons/{self.id}.ipynb"

    @property
    def exercise_notebook(self) -> str:
        return f"exercises/{self.id}/{self.id}.ipynb"

    @functools.cached_property
    def cells(self) -> list[Cell]:
        return read_cells(self.source)


class Course:
    def __init__(self, root: Path = KIT) -> None:
        self.root = root
        self.lessons = [Lesson(path.parent.name, root) for path in sorted(root.glob("solutions/*/lesson.toml"))]

    @property
    def exercises(self) -> list[Exercise]:
        return [exercise for lesson in self.lessons for exercise in lesson.exercises]

    def exercise(self, exercise_id: str) -> Exercise:
        for lesson in self.lessons:
            for exercise in lesson.exercises:
                if exercise.id == exercise_id:
                    return exercise
        from mcplings.course.variants import practice_named  # A variant is an Exercise, so that module needs this.

        if practice := practice_named(self.root, exercise_id):
            return practice
        raise unknown("exercise", exercise_id, (exercise.id for exercise in self.exercises))

    def lesson(self, lesson_id: str) -> Lesson:
        """By its id or its number."""
        for lesson in self.lessons:
            if lesson.id == lesson_id or lesson.id.startswith(f"{lesson_id:0>2}_"):
                return lesson
        raise unknown("lesson", lesson_id, (lesson.id for lesson in self.lessons))
