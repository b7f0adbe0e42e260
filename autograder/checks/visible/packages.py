"""What any package must get right: its dependencies, and its entry for the MCP Registry."""

import ast
import json
import re
import sys
from contextlib import suppress
from importlib import metadata

from mcplings.checking import Observation, as_object, as_objects, show, tagged
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

# The Registry's validator is stricter about both ends of each part than its published schema is.
SERVER_NAME = re.compile(r"[^\W_][A-Za-z0-9.-]*[^\W_]/[^\W_][\w.-]*[^\W_]", re.ASCII)
SCHEMA = "https://static.modelcontextprotocol.io/schemas/{}/server.schema.json"
SCHEMA_DATE = "2025-12-11"
"""The lesson's. A later one passes too."""
IMPORTERS = ("import_module", "__import__")
OPTIONAL = re.compile("ImportError|ModuleNotFound|TYPE_CHECKING|find_spec")


def expect_dependencies(installed):
    own = {path.name.partition(".")[0] for path in installed.site.iterdir()}
    missing = set(imports_of(installed.site)) - own - sys.stdlib_module_names
    for distribution in brought_by(installed.distribution):
        missing -= {re.split(r"[/.,]", line)[0] for line in (distribution.read_text("RECORD") or "").splitlines()}
        if not missing:
            break
    if missing:
        known = metadata.packages_distributions().get(name := min(missing), [name])[0]
        raise Observation("an install of your wheel on a computer that has only Python").failure(
            "a wheel that brings every library that it imports",
            tagged("undeclared", f'add "{known}" to dependencies, under [project]'),
            f"a wheel that imports {name}, and depends on {', '.join(installed.distribution.requires or ['nothing'])}",
        )


def imports_of(site):
    for path in site.rglob("*.py"):
        if not any(part.startswith(("test", "conftest")) for part in path.relative_to(site).parts):
            with suppress(SyntaxError, ValueError, RecursionError):
                yield from imported(ast.parse(path.read_bytes()))


def imported(node):
    """Without those that the code can do without."""
    if isinstance(node, ast.Import):
        yield from (alias.name.partition(".")[0] for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and not node.level:
        yield node.module.partition(".")[0]
    elif isinstance(node, ast.Call) and getattr(node.func, "attr", getattr(node.func, "id", "")) in IMPORTERS:
        match node.args or [each.value for each in node.keywords if each.arg == "name"]:
            case [ast.Constant(str(name)), *_] if name[:1] not in ".":
                yield name.partition(".")[0]
    guards = [each.type for each in node.handlers] if isinstance(node, ast.Try) else [getattr(node, "test", None)]
    guards += node.items if isinstance(node, ast.With) else []
    if not any(each and OPTIONAL.search(ast.unparse(each)) for each in guards):
        for child in ast.iter_child_nodes(node):
            yield from imported(child)


def brought_by(distribution):
    waiting, seen = [(distribution, set())], set()
    for parent, extras in waiting:
        for text in parent.requires or []:
            with suppress(InvalidRequirement, metadata.PackageNotFoundError):
                need = Requirement(text)
                key = canonicalize_name(need.name), frozenset(need.extras)
                if key not in seen and any(
                    not need.marker or need.marker.evaluate({"extra": x}) for x in {"", *extras}
                ):
                    seen.add(key)
                    waiting.append((metadata.distribution(need.name), need.extras))
                    yield waiting[-1][0]


def expect_listing(answer, installed):
    about, look = installed.distribution.metadata, Observation("server.json, as the MCP Registry reads it")

    def expect(holds, expected, key, found, tag):
        received = f"nothing for {key}" if found is None else f"{key}: {show(found)}"
        look.expect(holds, expected, tagged(tag, f"set {key} in server.json"), received)

    try:
        listing = as_object(json.loads(answer.files["server.json"]))
    except (KeyError, ValueError, RecursionError) as error:
        found = "no such file" if isinstance(error, KeyError) else f"text that is not JSON: {error}"
        raise look.failure("a JSON object", "put server.json beside pyproject.toml", found) from None
    schema = listing.get("$schema")
    is_dated = re.fullmatch(SCHEMA.replace(".", r"\.").format(r"(\d{4}-\d\d-\d\d)"), str(schema))
    expect(
        is_dated and is_dated[1] >= SCHEMA_DATE,
        f"the format's address, {SCHEMA.format(SCHEMA_DATE)}",
        "$schema",
        schema,
        "schema",
    )
    name, description = listing.get("name"), listing.get("description")
    is_name = isinstance(name, str) and len(name) <= 200 and SERVER_NAME.fullmatch(name)
    shape = "two parts with one slash between, each with a letter or digit at both ends, as in com.example/shop"
    expect(is_name, shape, "name", name, "name")
    fits = isinstance(description, str) and 1 <= len(description) <= 100
    expect(fits, "a description of 1 to 100 characters", "description", description, "description")
    version = about["Version"]
    expect(
        listing.get("version") == version,
        f"the wheel's version, {version}",
        "version",
        listing.get("version"),
        "version",
    )
    packages = [each for each in as_objects(listing.get("packages")) if each.get("registryType") == "pypi"]
    expect(packages, 'a list with one whose registryType is "pypi"', "packages", listing.get("packages"), "registry")
    identifier, transport = packages[0].get("identifier"), packages[0].get("transport")
    is_ours = isinstance(identifier, str) and canonicalize_name(identifier) == canonicalize_name(about["Name"])
    expect(is_ours, f"the wheel's name, {about['Name']}", "the package's identifier", identifier, "identifier")
    own = packages[0].get("version")
    expect(own == version, f"the wheel's version, {version}", "the package's version", own, "version")
    is_stdio = as_object(transport).get("type") == "stdio"
    expect(is_stdio, show({"type": "stdio"}), "the package's transport", transport, "transport")
    readme = about.get("Description") or ""
    Observation("the README inside your wheel, where the Registry looks for proof that the package is yours").expect(
        re.search(rf"mcp-name: {re.escape(name)}(?![\w./]|-(?!->))", readme),
        f"the words mcp-name: {name}",
        tagged("marker", f'put <!-- mcp-name: {name} --> in README.md, and readme = "README.md" under [project]'),
        "a README without them" if readme.strip() else "a wheel with no README",
    )
