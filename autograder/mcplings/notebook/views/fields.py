"""A JSON Schema, read as the fields of a form."""

from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import unquote

from mcplings.notebook.views.output import brief, compact

MAX_DEPTH = 4
"""Below this a value is typed as JSON, as is a model inside itself."""
LIMITS = {
    "minimum": "at least {}",
    "exclusiveMinimum": "above {}",
    "maximum": "at most {}",
    "exclusiveMaximum": "below {}",
    "multipleOf": "a multiple of {}",
    "minLength": "length at least {}",
    "maxLength": "length at most {}",
    "minItems": "length at least {}",
    "maxItems": "length at most {}",
    "pattern": "matches {}",
    "format": "format {}",
}


@dataclass(frozen=True)
class Field:
    name: str
    kind: Literal["string", "choice", "json", "array", "object"]
    rules: str
    description: str
    required: bool
    default: str
    """As a learner would type it, or empty."""
    choices: tuple[Any, ...] = ()
    children: tuple["Field", ...] = ()
    """An object's properties, or the one field that an array repeats."""


def fields_of(schema: dict[str, Any]) -> tuple[Field, ...]:
    return _properties(_resolve(schema, schema), schema, ())


def _properties(schema: dict[str, Any], root: dict[str, Any], above: tuple[Any, ...]) -> tuple[Field, ...]:
    """`above` has an entry for each level that leads here: an object's properties, or None for an array."""
    required, properties = _part(schema, "required", list), _part(schema, "properties", dict)
    return tuple(_field(name, part, name in required, root, (*above, properties)) for name, part in properties.items())


def _field(name: str, written: Any, required: bool, root: dict[str, Any], above: tuple[Any, ...]) -> Field:
    schema = _resolve(written, root)
    branches = [_resolve(part, root) for part in _part(schema, "anyOf", list) or _part(schema, "oneOf", list)]
    branches = branches or [schema | {"type": each} for each in _part(schema, "type", list)] or [schema]
    types = " or ".join(dict.fromkeys(str(branch.get("type", "any JSON")) for branch in branches))
    real = [branch for branch in branches if branch.get("type") != "null"]
    if len(real) == 1:
        schema |= real[0] | {key: schema[key] for key in ("description", "default") if key in schema}
    kind: Literal["string", "choice", "json", "array", "object"] = "json"
    children: tuple[Field, ...] = ()
    choices = tuple(_part(schema, "enum", list) or ([schema["const"]] if "const" in schema else []))
    rules = [types, "required" if required else "optional"]
    rules += [f"one of {', '.join(map(compact, choices))}"] if choices else []
    rules += [text.format(schema[key]) for key, text in LIMITS.items() if key in schema]
    rules += [f"default {compact(schema['default'])}"] if "default" in schema else []
    if choices or schema.get("type") == "boolean":
        kind, choices = "choice", choices or (True, False)
    elif schema.get("type") == "string":
        kind = "string"
    elif schema.get("type") == "array" and "prefixItems" not in schema and len(above) < MAX_DEPTH:
        kind, children = "array", (_field("item", schema.get("items"), True, root, (*above, None)),)
    elif _part(schema, "properties", dict) and schema["properties"] not in above and len(above) < MAX_DEPTH:
        kind, children = "object", _properties(schema, root, above)
    default = schema.get("default")
    typed = "" if default is None else default if isinstance(default, str) else compact(default)
    description = brief(str(schema.get("description", "")), 500)
    return Field(name, kind, brief(", ".join(rules), 300), description, required, typed, choices, children)


def _resolve(schema: Any, root: dict[str, Any]) -> dict[str, Any]:
    """Follow `$ref` within the schema. One that leads elsewhere is never fetched, and allows any value."""
    merged = dict(schema) if isinstance(schema, dict) else {}
    for _ in range(MAX_DEPTH):
        found: Any = None
        if len(parts := _part(merged, "allOf", list)) == 1:
            found = parts[0]
            del merged["allOf"]
        elif (reference := str(merged.pop("$ref", ""))).startswith("#"):
            found = root
            for step in unquote(reference).split("/")[1:]:
                found = _part(found, step.replace("~1", "/").replace("~0", "~"), dict)
        if not isinstance(found, dict):
            break
        merged = found | merged
    return merged


def _part(schema: dict[str, Any], keyword: str, kind: type) -> Any:
    """A server may send any JSON as a schema, so a keyword of the wrong type counts as absent."""
    value = schema.get(keyword)
    return value if isinstance(value, kind) else kind()
