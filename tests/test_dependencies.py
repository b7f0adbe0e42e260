"""Whatever we import is declared, and a library's private name is used only where its version is capped."""

import ast
import functools
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from mcplings.course.catalog import KIT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PROJECT = tomllib.loads((KIT / "pyproject.toml").read_text("utf-8"))
SHIPPED = ("autograder", "servers", "course")
DISTRIBUTIONS = {"fastmcp": "fastmcp", "huggingface_hub": "huggingface-hub"}
DISTRIBUTIONS |= dict.fromkeys(("win32api", "win32con", "win32job"), "pywin32")
"""Where the installed packages do not say: fastmcp's code comes in fastmcp-slim, and an extra may be missing."""
WRITTEN = ("person", "delivery", "parcels", "stockroom", "sizes_mcp")
"""Modules that a check or a lesson writes as it runs."""
PRIVATE = {"_replace_solution_region": "nbgrader", "mutation_operators": "mutmut"}
HOOKS = {"_repr_mimebundle_", "_asdict", "_fields"}
"""Documented, whatever they look like."""


def requirements(developing):
    lines = [*PROJECT["project"]["dependencies"], *sum(PROJECT["project"]["optional-dependencies"].values(), [])]
    found = map(Requirement, lines + PROJECT["dependency-groups"]["dev"] * developing)
    return {canonicalize_name(requirement.name): requirement for requirement in found}


@functools.cache
def nodes(folder):
    paths = [path for path in (KIT / folder).rglob("*.py") if "fixtures" not in path.parts]
    return [(path, node) for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]


def imports(folder):
    """The dotted names that the folder's code takes from libraries, the cells of its lessons included."""
    ours = {path.stem for top in (*SHIPPED, "tests", "benchmarks") for path in (KIT / top).rglob("*")}
    found = []
    for path, node in nodes(folder):
        if isinstance(node, ast.Import):
            found += [(path, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            found += [(path, f"{node.module}.{alias.name}") for alias in node.names]
    for path in (KIT / folder).rglob("*.md"):
        lines = re.findall(r"(?m)^ *(?:import ([\w.]+)$|from ([\w.]+) import)", path.read_text("utf-8"))
        found += [(path, "".join(line)) for line in lines]
    # A script's `uv run --with` line declares what it alone needs.
    found = [(path, name) for path, name in found if f"--with {name.partition('.')[0]} " not in text_of(path)]
    others = (ours - installed().keys()) | {"mcplings", *WRITTEN} | sys.stdlib_module_names
    return [(path, name) for path, name in found if name.partition(".")[0] not in others]


text_of = functools.cache(lambda path: path.read_text("utf-8"))
installed = functools.cache(packages_distributions)


@pytest.mark.parametrize("folder", [*SHIPPED, "tests", "benchmarks"])
def test_what_we_import_is_declared(folder):
    declared, missing = requirements(developing=folder not in SHIPPED), {}
    for path, name in imports(folder):
        top = name.partition(".")[0]
        candidates = {DISTRIBUTIONS.get(top, top), *installed().get(top, [])}
        if not declared.keys() & map(canonicalize_name, candidates):
            missing[top] = str(path.relative_to(KIT))
    assert missing == {}


@pytest.mark.parametrize("folder", SHIPPED)
def test_we_use_no_other_private_name(folder):
    assert [(path.name, name) for path, name in imports(folder) if re.search(r"\._(?!_)", name)] == []
    defined = {getattr(node, "name", None) or getattr(node, "id", None) for _, node in nodes(folder)}
    attributes = [(path, node) for path, node in nodes(folder) if isinstance(node, ast.Attribute)]
    defined |= {node.attr for _, node in attributes if isinstance(node.ctx, ast.Store)}
    used = {
        f"{path.name}: {ast.unparse(node)}"
        for path, node in attributes
        if re.match("_(?!_)", node.attr) and ast.unparse(node.value) not in sys.stdlib_module_names
        if node.attr not in defined | HOOKS | PRIVATE.keys()
    }
    assert used == set()


@pytest.mark.parametrize("library", PRIVATE.values())
def test_a_library_whose_private_name_we_use_is_held_to_one_minor_version(library):
    bounds = {each.operator: each.version.split(".") for each in requirements(False)[library].specifier}
    major, minor = bounds[">="][:2]
    assert bounds["<"] == [major, str(int(minor) + 1)]
