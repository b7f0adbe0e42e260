"""One variant of a family, as an ordinary exercise of an ordinary lesson, so that all else treats it like any other."""

import functools
import json
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mcplings.base.files import read_bytes
from mcplings.course.answers import Cell, answers_in, source_of
from mcplings.course.catalog import TEST_CELL_SUFFIX, Exercise, Lesson
from mcplings.course.cells import code_cell, markdown_cell
from mcplings.course.check_files import VISIBLE
from mcplings.course.families import HIDDEN, Drawn, Family, family_named, is_family

TASK_PLACE = "<!-- Each student's own task goes here. -->"
VISIBLE_CHECKS, HIDDEN_CHECKS = "visible_checks.py", "hidden_checks.py"
MAX_SEED = 10**18 - 1
PRACTICE_ID = re.compile(r"(.+)_(0|[1-9][0-9]{0,17})")
ABOUT = """\
# Practice: {title}

This exercise was made for you from the seed {seed}. Its rules differ from those of the next one, so read it closely. \
`%hint {id}` gives a hint, and `%practice` makes another."""


@dataclass(frozen=True)
class Variant(Exercise):
    family: Family
    drawn: Drawn = field(hash=False)

    @property
    def task(self) -> str:
        return self.family.render("task.md.j2", self.drawn).strip()

    @property
    def program(self) -> str:
        """With its solution regions."""
        return self.family.render("answer.py.j2", self.drawn)

    @property
    def shown(self) -> Drawn:
        return {name: table for name, table in self.drawn.items() if name != HIDDEN}

    @property
    def checks(self) -> list[Path]:
        return [self.all_checks]

    @property
    def visible_checks(self) -> Path:
        return self._checks / VISIBLE / f"test_{self.id}.py"

    @property
    def all_checks(self) -> Path:
        return self._checks / "all" / f"test_{self.id}.py"

    @functools.cached_property
    def scratch(self) -> Path:
        """It lasts as long as this object."""
        folder = Path(tempfile.mkdtemp(prefix="mcplings-variant-")).resolve()
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return folder

    @functools.cached_property
    def _checks(self) -> Path:
        root, name = self.scratch / "checks", f"test_{self.id}.py"
        shutil.copytree(self.family.folder, root, ignore=shutil.ignore_patterns(".*", "__pycache__", "proof", "*.j2"))
        for source, target, drawn in (
            (VISIBLE_CHECKS, root / VISIBLE_CHECKS, self.shown),
            (VISIBLE_CHECKS, root / VISIBLE / name, self.shown),
            (HIDDEN_CHECKS, root / "all" / name, self.drawn),
        ):
            target.parent.mkdir(exist_ok=True)
            target.write_bytes(read_bytes(self.family.folder / source))
            target.with_suffix(".json").write_bytes(json.dumps(drawn).encode())
        return root


def variant(exercise_id: str, title: str, lesson: Lesson, family: Family, drawn: Drawn) -> Variant:
    hints = re.split(r"(?m)^---$", family.render("hints.md.j2", drawn))
    return Variant(exercise_id, title, tuple(map(str.strip, hints)), lesson, family, drawn)


def filled(cells: Iterable[Cell], exercise_id: str, task: str, program: str) -> list[Cell]:
    """With the program in the exercise's cell, and the task where that is marked above it, or else in a new cell."""
    made = list(cells)
    answer = max(place for place, cell in enumerate(made) if exercise_id in answers_in([cell]))
    made[answer] = {**made[answer], "source": f"%%exercise {exercise_id}\n{program}".rstrip()}
    for place in reversed(range(answer)):
        if TASK_PLACE in source_of(made[place]):
            made[place] = {**made[place], "source": source_of(made[place]).replace(TASK_PLACE, task)}
            return made
        if answers_in([made[place]]):
            break
    return [*made[:answer], markdown_cell(f"{exercise_id[:50]}-task", task), *made[answer:]]


@dataclass(frozen=True)
class Practice(Lesson):
    """A lesson of one exercise, which has the lesson's id."""

    family: Family
    seed: int

    @functools.cached_property
    def manifest(self) -> dict[str, Any]:
        return {"title": self.family.title}

    @functools.cached_property
    def exercise(self) -> Variant:
        # A class draws from other seeds, so that no seed of practice gives a student's variant.
        return variant(self.id, self.title, self, self.family, self.family.draw(f"practice {self.seed}"))

    @functools.cached_property
    def exercises(self) -> tuple[Exercise, ...]:
        return (self.exercise,)

    @functools.cached_property
    def cells(self) -> list[Cell]:
        return [
            markdown_cell("about", ABOUT.format(title=self.title, seed=self.seed, id=self.id)),
            code_cell("load", "%load_ext mcplings"),
            markdown_cell("task", self.exercise.task),
            code_cell("answer", f"%%exercise {self.id}\n{self.exercise.program}".rstrip()),
            code_cell("verify", f"%verify {self.id}", grade_id=self.id + TEST_CELL_SUFFIX, points=self.family.points),
        ]

    @property
    def text(self) -> Path:
        return self.exercise.scratch

    @property
    def exercise_notebook(self) -> str:
        return f"practice/{self.id}.ipynb"


def practice(family: Family, seed: int) -> Variant:
    return Practice(f"{family.id}_{seed}", family.folder.parents[2], family, seed).exercise


def practice_named(root: Path, exercise_id: str) -> Variant | None:
    """Its id is all that it takes to make one again, on any machine."""
    named = PRACTICE_ID.fullmatch(exercise_id)
    return practice(family_named(root, named[1]), int(named[2])) if named and is_family(root, named[1]) else None
