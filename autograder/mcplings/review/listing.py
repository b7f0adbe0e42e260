"""What is wrong with tools as the server lists them. docs/review.md gives the source of each host's rule."""

import re
from collections import Counter
from collections.abc import Iterator

from mcplings.client.protocol import Mode, as_object, show
from mcplings.client.tool import ListedTool
from mcplings.review.hints import claims_read_only, contradicts_itself, writing_verb
from mcplings.review.report import Finding, found
from mcplings.review.schemas import flaw, nodes

LEGAL_NAME = re.compile(r"[A-Za-z0-9_.-]{1,128}")
PORTABLE_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
PARAMETER_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")
COMBINATORS = ("anyOf", "oneOf", "allOf")
SAYS_A_TYPE = {"type", "enum", "const", "$ref", "$dynamicRef", "properties", "items", *COMBINATORS}


def listing_findings(tools: list[ListedTool], mode: Mode) -> Iterator[Finding]:
    for name, count in Counter(tool.name for tool in tools).items():
        if count > 1:
            yield found("duplicate-name", f"{count} tools are called {name}.", show([name] * count), tool=name)
    for tool in tools:
        yield from _naming(tool)
        yield from _hints(tool)
        yield from _validity(tool, mode)
        yield from _parameters(tool)
        yield from _portability(tool)


def _naming(tool: ListedTool) -> Iterator[Finding]:
    name = tool.name
    if not PORTABLE_NAME.fullmatch(name):
        legal = bool(LEGAL_NAME.fullmatch(name))
        odd = sorted(set(re.findall(r"[^A-Za-z0-9_-]", name)))
        why = f"holds {', '.join(map(show, odd))}" if odd else f"has {len(name)} characters"
        message = (
            f"The name {show(name)} {why}, which {'MCP allows but not every host' if legal else 'MCP advises against'}."
        )
        yield found("tool-name", message, show({"name": name}), tool=name, mild=legal)
    if not tool.description:
        evidence = show({"name": name, "description": tool.listing.get("description")})
        yield found("missing-description", f"{name} has no description.", evidence, tool=name)


def _hints(tool: ListedTool) -> Iterator[Finding]:
    evidence = show({"name": tool.name, "annotations": tool.listing.get("annotations")})
    if contradicts_itself(tool):
        message = f"{tool.name} is marked both read-only and destructive, so a review never calls it."
        yield found("contradictory-hints", message, evidence, tool=tool.name)
    elif claims_read_only(tool) and (verb := writing_verb(tool)):
        message = f"{tool.name} is marked read-only, but its name says {show(verb)}, so only --call calls it."
        yield found("contradictory-hints", message, evidence, tool=tool.name)


def _validity(tool: ListedTool, mode: Mode) -> Iterator[Finding]:
    for key in ("inputSchema", "outputSchema"):
        schema = tool.listing.get(key)
        if schema is None and key == "outputSchema":
            continue
        must_be_object = key == "inputSchema" or mode == "legacy"
        if not isinstance(schema, dict) or (must_be_object and schema.get("type") != "object"):
            message = f'The {key} of {tool.name} must have "type": "object".'
            yield found("invalid-schema", message, show(schema), tool=tool.name)
        elif problem := flaw(schema):
            yield found("invalid-schema", f"The {key} of {tool.name} is not JSON Schema.", problem, tool=tool.name)


def _parameters(tool: ListedTool) -> Iterator[Finding]:
    schema = tool.input_schema
    written = as_object(schema.get("properties"))
    untyped = [name for name, part in written.items() if part is not False and not SAYS_A_TYPE & set(as_object(part))]
    if not schema.keys() & {"$ref", "patternProperties", *COMBINATORS} and not schema.get("additionalProperties"):
        untyped += [name for name in tool.required if name not in written]
    unexplained = [name for name, part in tool.parameters.items() if not _is_explained(name, part, tool)]
    # A reference that we could not follow may lead to a description.
    unexplained = [name for name in unexplained if tool.parameters[name] or "$ref" not in as_object(written[name])]
    odd = [name for name in written if not PARAMETER_NAME.fullmatch(name)]
    for rule, names, words in [
        ("missing-type", untyped, "gives no type for"),
        ("missing-parameter-description", unexplained, "does not describe"),
        ("parameter-name", odd, "takes"),
    ]:
        if names:
            evidence = show({name: written.get(name) for name in names})
            yield found(rule, f"{tool.name} {words} {', '.join(names)}.", evidence, tool=tool.name)


def _is_explained(name: str, schema: dict[str, object], tool: ListedTool) -> bool:
    """Anywhere that a model will read it: in its schema at any depth, or by name in the tool's description."""
    if any(str(node.get("description") or "").strip() or "$ref" in node for _, node in nodes(schema)):
        return True
    if len(name) <= 2:  # As a word, "a" or "to" is in most sentences.
        return bool(re.search(rf"`{re.escape(name)}`|^\W*{re.escape(name)} ?[:(]", tool.description, re.MULTILINE))
    return bool(re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", tool.description))


def _portability(tool: ListedTool) -> Iterator[Finding]:
    schema = tool.input_schema
    for key in COMBINATORS:
        if key in schema:
            message = f"The inputSchema of {tool.name} has {key} at its top level."
            yield found("top-level-combinator", message, show({key: schema[key]}), tool=tool.name)
    for where, node in nodes(schema):
        # Copilot Chat looks neither among definitions nor among a tuple's members.
        unseen = re.search(r"/(\$defs|definitions|prefixItems)/", where)
        if node.get("type") == "array" and node.get("items", False) is False and not unseen:
            message = f"{tool.name} has an array with no items, at {where}."
            yield found("array-without-items", message, show(node), tool=tool.name)
