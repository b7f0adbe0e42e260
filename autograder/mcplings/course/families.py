"""A family of exercises: a folder of templates, and a function that draws what fills them from a seed.

course/families/ID/family.toml        the title, the points, and the lessons that it practises
course/families/ID/family.py          draw(rng), which gives one variant's names and rules
course/families/ID/task.md.j2         with answer.py.j2 and hints.md.j2: Jinja templates
course/families/ID/visible_checks.py  with hidden_checks.py: they read the variant with variant_of(__file__)
"""

import functools
import json
import runpy
import tomllib
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

from mcplings.base.errors import McplingsError, UsageError, unknown
from mcplings.course.answers import read_text
from mcplings.course.catalog import MAX_MANIFEST_BYTES

if TYPE_CHECKING:
    import jinja2

FAMILIES = Path("course", "families")
Drawn = dict[str, dict[str, Any]]
"""What `draw` gives: `names`, `rules`, and any other tables of JSON values."""
HIDDEN = "hidden"
"""The one table of those that students do not get."""


@dataclass(frozen=True)
class Family:
    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def title(self) -> str:
        return str(self._about.get("title", self.id))

    @property
    def points(self) -> float:
        return float(self._about.get("points", 10))

    @property
    def lessons(self) -> list[str]:
        """The numbers of those that it practises. A learner needs the first."""
        return [f"{number:0>2}" for number in self._about.get("lessons", ())]

    def draw(self, seed: str) -> Drawn:
        with self._authors_errors("family.py"):
            drawn = json.loads(json.dumps(self._code["draw"](Random(f"{self.id}/{seed}"))))
        tables = drawn if isinstance(drawn, dict) else {}
        if not {"names", "rules"} <= tables.keys() or not all(isinstance(each, dict) for each in tables.values()):
            raise UsageError(f'{self.folder / "family.py"}: draw must give {{"names": {{...}}, "rules": {{...}}}}.')
        if len(flat(tables)) < sum(map(len, tables.values())):
            raise UsageError(f"{self.folder / 'family.py'}: two of the tables that draw gives have the same key.")
        return tables

    def render(self, template: str, drawn: Drawn) -> str:
        with self._authors_errors(template):
            return _templates(self.folder).get_template(template).render(flat(drawn), rules=drawn["rules"])

    @functools.cached_property
    def _about(self) -> dict[str, Any]:
        with self._authors_errors("family.toml"):
            return tomllib.loads(read_text(self.folder / "family.toml", MAX_MANIFEST_BYTES))

    @functools.cached_property
    def _code(self) -> dict[str, Any]:
        return runpy.run_path(str(self.folder / "family.py"))

    @contextmanager
    def _authors_errors(self, name: str) -> Iterator[None]:
        try:
            yield
        except McplingsError:
            raise
        except Exception as error:
            path = self.folder / name
            lines = [each.lineno for each in traceback.extract_tb(error.__traceback__) if Path(each.filename) == path]
            place = f"{path}, line {lines[-1]}" if lines else path
            raise UsageError(f"{place}: {type(error).__name__}: {error}") from None


@functools.cache
def _templates(folder: Path) -> "jinja2.Environment":
    """One for a whole class, since compiling is the cost. Jinja notices an edit by itself."""
    import jinja2  # Every command looks exercises up, and few need this.

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder, encoding="utf-8-sig"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["json"] = functools.partial(json.dumps, ensure_ascii=False)
    return templates


def flat(drawn: Drawn) -> dict[str, Any]:
    return {name: value for table in drawn.values() for name, value in table.items()}


def families_of(root: Path) -> list[Family]:
    """In the order of the course."""
    found = [Family(path.parent) for path in (root / FAMILIES).glob("*/family.toml")]
    return sorted(found, key=lambda family: (not family.lessons, family.lessons[:1], family.id))


def is_family(root: Path, name: str) -> bool:
    return any(path.parent.name == name for path in (root / FAMILIES).glob("*/family.toml"))


def family_named(root: Path, name: str) -> Family:
    if not is_family(root, name):
        raise unknown("family", name, (family.id for family in families_of(root)))
    return Family(root / FAMILIES / name)
