"""Cuts files of checks down to the visible checks and what those use. Comments do not survive."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
EVERYTHING = "*"


class VisibleChecks:
    def __init__(self, root: Path) -> None:
        """`root` is the folder of all checks, from which they import shared modules."""
        self._root = root
        self._modules: dict[Path, list[ast.stmt]] = {}
        self._wanted: dict[Path, set[str]] = defaultdict(set)
        self._kept: set[ast.stmt] = set()
        self._stubs: dict[Path, set[str]] = defaultdict(set)
        self._whole: set[Path] = set()

    def add(self, path: Path, names: Iterable[str]) -> None:
        """Keep these names of a module, and whatever they lead to."""
        if path not in self._modules:
            self._modules[path] = list(_statements(path))
            for statement in filter(_always_applies, self._modules[path]):
                self._keep(path, statement)
        new = set(names) - self._wanted[path]
        self._wanted[path] |= new
        for statement in self._modules[path]:
            if EVERYTHING in new or new & _defines(statement):
                self._keep(path, statement)

    def files(self) -> dict[Path, bytes]:
        """By their paths under the root."""
        files = {path: self._text(path).encode() for path in self._modules}
        files |= {path: path.read_bytes() for path in self._whole}
        return {path.relative_to(self._root): data for path, data in files.items()}

    def _keep(self, path: Path, statement: ast.stmt) -> None:
        if statement in self._kept:
            return
        self._kept.add(statement)
        used = set(_uses(statement))
        checks = {name for name in used if name.startswith("test_")} - {*_names(statement)}
        self._stubs[path] |= checks & {name for other in self._modules[path] for name in _defines(other)}
        self.add(path, used - checks)
        for conftest in {path.with_name("conftest.py"), self._root / "conftest.py"} - {path}:
            if conftest.is_file():
                self.add(conftest, used)
        for name in used - checks:  # A program or data file that a check opens by its name.
            if "." in name and len(name) < 200 and name.isprintable():
                self._whole.update(filter(self._is_shared, (path.parent / name, self._root / name)))
        for module, name, _ in _imported(statement):
            self._add_shared(module, [name] if name else [])
        for other in self._modules[path]:
            for module, name, alias in _imported(other):
                if alias in used:
                    self._add_shared(f"{module}.{name}".strip("."), _attributes(statement, alias))

    def _add_shared(self, module: str, names: Iterable[str]) -> None:
        base = self._root.joinpath(*module.split("."))
        for file in (base.with_name(f"{base.name}.py"), base / "__init__.py"):
            if file.is_file() and file.is_relative_to(self._root):
                self.add(file, names)

    def _is_shared(self, path: Path) -> bool:
        inside = path.is_file() and path.resolve().is_relative_to(self._root.resolve())
        return inside and not path.name.startswith("test_") and "private" not in path.relative_to(self._root).parts

    def _text(self, path: Path) -> str:
        lines = [ast.unparse(statement) for statement in self._modules[path] if statement in self._kept]
        # A visible check may name a hidden one in `needs`.
        stubs = [f"{name} = None" for name in sorted(self._stubs[path] - self._wanted[path])]
        return "\n\n".join(lines + stubs) + "\n"


def _statements(path: Path) -> Iterator[ast.stmt]:
    """With one import for each name, so that each can be kept or dropped alone."""
    for statement in ast.parse(path.read_bytes(), path).body:
        if isinstance(statement, ast.ImportFrom):
            yield from (ast.ImportFrom(statement.module, [name], statement.level) for name in statement.names)
        else:
            yield statement


def _attributes(statement: ast.stmt, name: str) -> set[str]:
    """What is taken from `name` with a dot. If it is also passed around, that may be anything."""
    nodes = list(ast.walk(statement))
    dotted = [node.attr for node in nodes if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == name]
    return set(dotted) if len(dotted) == sum(getattr(node, "id", "") == name for node in nodes) else {EVERYTHING}


def _always_applies(statement: ast.stmt) -> bool:
    if isinstance(statement, FUNCTIONS):
        return any("autouse" in ast.unparse(decorator) for decorator in statement.decorator_list)
    return getattr(statement, "module", "") == "__future__" or bool({"pytestmark", "*"} & _defines(statement))


def _defines(statement: ast.stmt) -> set[str]:
    """The module's names that the statement binds or, as in `TABLE.update(...)`, changes."""
    if isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
        return {statement.name}
    names = {alias for _, _, alias in _imported(statement)}
    waiting: list[ast.AST] = [statement]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            names.update(_names(node.value.func))
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            names.update(_names(node))
        elif isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            names.add(node.name)
        elif not isinstance(node, ast.comprehension):
            waiting.extend(ast.iter_child_nodes(node))
    return names


def _names(tree: ast.AST) -> Iterator[str]:
    return (node.id for node in ast.walk(tree) if isinstance(node, ast.Name))


def _uses(statement: ast.stmt) -> Iterator[str]:
    """Parameters and strings count too, since either may name a fixture."""
    yield from _names(statement)
    for node in ast.walk(statement):
        if isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value != EVERYTHING:
            yield node.value


def _imported(statement: ast.stmt) -> Iterator[tuple[str, str, str]]:
    """The module, the name in it ("" for the module itself), and what it is called here."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Import):
            yield from ((each.name, "", each.asname or each.name.partition(".")[0]) for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.module or "", each.name, each.asname or each.name) for each in node.names)
