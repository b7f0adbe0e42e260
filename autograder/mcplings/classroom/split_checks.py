"""The upgrade of a file that mixes visible and hidden checks, as version 1 had them.

The visible checks move to visible/, with the code that they use. An import takes the place of each statement that
moved, so the checks keep their order. This happens once, at the exercise's next release.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.util import decode_source
from pathlib import Path

from mcplings.base.errors import GraderFault, UsageError
from mcplings.base.files import read_bytes, write_atomically
from mcplings.course.catalog import Exercise
from mcplings.course.check_files import CHECKS, VISIBLE, rewrite
from mcplings.grading.grader import Grader

IMPORTS = (ast.Import, ast.ImportFrom)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def split_checks(grader: Grader, exercise: Exercise) -> None:
    """Nothing changes unless the reference answer fares just as it did."""

    def outcome() -> list[tuple[str, str, float, bool]]:
        checks = grader.grade(exercise, exercise.solution, 0).checks
        return [(each.id, each.status, each.weight, each.hidden) for each in checks]

    root, expected = exercise.lesson.root / CHECKS, outcome()
    visible = {name.partition("[")[0] for name, *_, hidden in expected if not hidden}
    if not visible:
        raise UsageError(f"{exercise.id} has no visible check. Write one in {exercise.visible_checks}.")
    changes = _changes(root, exercise.all_checks, visible)
    before = {path: read_bytes(path) for path in changes if path.exists()}
    try:
        for path, data in changes.items():
            if path in before:
                rewrite(root, path, data)
            else:
                write_atomically(path, data)
        if outcome() != expected:
            raise GraderFault("the reference answer got another verdict")
    except BaseException as error:
        for path in changes:
            write_atomically(path, before[path]) if path in before else path.unlink(missing_ok=True)
        if isinstance(error, GraderFault):
            raise UsageError(
                f"The visible checks of {exercise.id} could not be moved for you: {error.cause}. "
                f"Move them to {exercise.visible_checks}, which is the file that students get."
            ) from None
        raise


@dataclass
class Module:
    path: Path
    lines: list[str]
    body: list[ast.stmt]
    needed: list[ast.stmt] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path) -> "Module":
        text = decode_source(read_bytes(path))
        body: list[ast.stmt] = []
        for each in ast.parse(text).body:
            if isinstance(each, ast.ImportFrom):  # One for each name, so that each is needed or not on its own.
                body += [ast.ImportFrom(each.module, [alias], each.level) for alias in each.names]
            else:
                body.append(each)
        return cls(path, text.split("\n"), body)

    def need(self, names: set[str]) -> None:
        """Take the statements that define these names, and all that those use. No other check is ever taken."""
        while new := [each for each in self.body if each not in self.needed and _applies(each, names)]:
            self.needed += new
            names = names | {name for name in _uses(new) if not name.startswith("test_")}

    def visible_text(self) -> str:
        """Without comments, which students never got."""
        return "".join(f"{ast.unparse(each)}\n\n\n" for each in self.body if each in self.needed)

    def remainder(self, moved_to: str) -> str:
        lines = list(self.lines)
        for each in reversed(self.body):
            if each in self.needed and not isinstance(each, IMPORTS):
                first = min(node.lineno for node in [each, *getattr(each, "decorator_list", [])])
                lines[first - 1 : each.end_lineno] = [f"from {moved_to} import {', '.join(sorted(_defines(each)))}"]
        return "\n".join(lines)


def _changes(root: Path, mixed: Path, checks: set[str]) -> dict[Path, bytes]:
    """The files to write, those of visible/ first."""
    modules = _needed_modules(root, mixed, checks)
    new: dict[Path, bytes] = {}
    old: dict[Path, bytes] = {}
    for module in modules:
        at_top = module.path == mixed or module.path.name == "conftest.py"
        name = Path(module.path.name) if at_top else module.path.relative_to(root)
        target = root / VISIBLE / name
        # What moved for another exercise is there already.
        text = re.sub(rf"(?m)^from {VISIBLE}\..* import .*\n\n\n", "", module.visible_text())
        if module.path == mixed:  # It finds its data files from where it was.
            here = f"__import__('os').path.join(__file__.removesuffix({mixed.name!r}), *{mixed.parts[-2:]})"
            text = text.replace("__file__", here)
        if text:
            earlier = new.get(target, read_bytes(target) if target.exists() else b"")
            new[target] = earlier + (re.sub(r"(?m)^from __future__ .*", "", text) if earlier else text).encode()
        if text and name.name != "conftest.py":
            moved_to = ".".join([VISIBLE, *name.with_suffix("").parts]).removesuffix(".__init__")
            old[module.path] = module.remainder(moved_to).encode()
        for data in _data_files(root, module):
            new.setdefault(root / VISIBLE / data.relative_to(root), read_bytes(data))
    return new | old


def _needed_modules(root: Path, mixed: Path, checks: set[str]) -> list[Module]:
    starts = [mixed, root / "conftest.py", mixed.with_name("conftest.py")]
    modules = {path: Module.read(path) for path in starts if path.is_file()}
    modules[mixed].need(checks | {"server"})  # The kit's shared checks take `server`, which a file may redefine.
    count = -1
    while count < (count := len(modules) + sum(len(each.needed) for each in modules.values())):
        for module in list(modules.values()):
            for path, names in _imported(root, module):
                modules.setdefault(path, Module.read(path)).need(names)
            for conftest in starts[1:]:
                if conftest in modules:
                    modules[conftest].need({"server", *_uses(module.needed)})
    return list(modules.values())


def _imported(root: Path, module: Module) -> Iterator[tuple[Path, set[str]]]:
    """The shared modules that the needed statements import, and the names that they take from each."""
    nodes, used = [node for each in module.needed for node in ast.walk(each)], set(_uses(module.needed))
    for node in nodes:
        for alias in node.names if isinstance(node, IMPORTS) else []:
            package, local = getattr(node, "module", None) or "", alias.asname or alias.name
            dotted = {
                each.attr for each in nodes if isinstance(each, ast.Attribute) and ast.unparse(each.value) == local
            }
            taken = used if local == "*" else {alias.name}
            for name, names in ((package, taken), (f"{package}.{alias.name}", dotted)):
                base = root.joinpath(*name.split("."))
                for path in (base.with_name(f"{base.name}.py"), base / "__init__.py"):
                    if name and path.is_file() and not path.is_relative_to(root / VISIBLE):
                        yield path, names


def _data_files(root: Path, module: Module) -> Iterator[Path]:
    """Programs and data that a check opens by name."""
    for name in _uses(module.needed):
        if re.fullmatch(r"(?!test_|.*private/)([\w -]+/)*[\w -][\w .-]{0,99}\.\w+", name):
            yield from (path for path in (module.path.parent / name, root / name) if path.is_file())


def _applies(statement: ast.stmt, names: set[str]) -> bool:
    autouse = any("autouse" in ast.unparse(each) for each in getattr(statement, "decorator_list", []))
    always = {"pytestmark", "annotations", "*"}
    return autouse or bool(_defines(statement) & (names | always))


def _defines(node: ast.AST) -> set[str]:
    """The module's names that a statement binds or, as in `TABLE.update(...)`, changes."""
    if isinstance(node, DEFINITIONS):
        return {node.name}
    if isinstance(node, IMPORTS):
        return {alias.asname or alias.name.partition(".")[0] for alias in node.names}
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return {each.id for each in ast.walk(node.value.func) if isinstance(each, ast.Name)}
    if isinstance(getattr(node, "ctx", None), ast.Store):
        return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
    inner = (each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.comprehension))
    return {name for each in inner for name in _defines(each)}


def _uses(statements: Iterable[ast.stmt]) -> Iterator[str]:
    """Parameters and strings count too, since either may name a fixture."""
    for node in (node for each in statements for node in ast.walk(each)):
        if isinstance(name := getattr(node, "id", getattr(node, "arg", getattr(node, "value", None))), str):
            yield name
