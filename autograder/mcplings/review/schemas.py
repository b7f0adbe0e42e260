"""Reading a stranger's JSON Schema without fetching anything, and without being kept busy by it."""

import itertools
from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from mcplings.client.protocol import Message, as_object, show

MAX_REFERENCES = 200_000
HOLD_SCHEMAS = ("items", "prefixItems", "additionalProperties", "contains", "anyOf", "oneOf", "allOf", "not")
NAME_SCHEMAS = ("properties", "patternProperties", "$defs", "definitions")


class TooIntricate(Exception):
    pass


def nodes(schema: object, where: str = "") -> Iterator[tuple[str, Message]]:
    """The schema and each one inside it, with its place. A `default` or an `example` is not a schema."""
    if isinstance(schema, list):
        for index, item in enumerate(schema):
            yield from nodes(item, f"{where}/{index}")
    elif isinstance(schema, dict):
        yield where or "/", schema
        for key in HOLD_SCHEMAS:
            yield from nodes(schema.get(key), f"{where}/{key}")
        for key in NAME_SCHEMAS:
            for name, inner in as_object(schema.get(key)).items():
                yield from nodes(inner, f"{where}/{key}/{name}")


def flaw(schema: Message) -> str | None:
    """Why it is not valid in the dialect that it declares."""
    kind = _dialect(schema)
    if kind is None:
        return None
    try:
        kind.check_schema(schema, format_checker=None)  # Python cannot read every pattern that JavaScript can.
    except SchemaError as error:
        return _described(error)
    inner = [node for _, node in nodes(schema)]
    if any("$id" in node for node in inner[1:]):  # References then count from somewhere else.
        return None
    resolver = Registry().resolver_with_root(Resource(schema, DRAFT202012))  # type: ignore[call-arg]
    for reference in (str(node.get("$ref")) for node in inner):
        try:
            if reference.startswith("#/"):
                resolver.lookup(reference)
        except (Unresolvable, ValueError, TypeError):
            return f"{show(reference)} points at nothing"
    return None


def mismatch(value: object, schema: Message) -> str | None:
    """Why the value does not fit a valid schema. None if it does, or if we cannot tell."""
    kind, text = _dialect(schema), show(schema)
    # A stranger's pattern could run for ever, so none is run. That only ever lets more through, except under these.
    inverted = '"pattern"' in text and any(f'"{key}"' in text for key in ("oneOf", "not", "if", "maxContains"))
    if kind is None or inverted or '"patternProperties"' in text:
        return None
    followed = itertools.count()

    def follow(*args: Any) -> Any:
        if next(followed) > MAX_REFERENCES:
            raise TooIntricate
        return kind.VALIDATORS["$ref"](*args)

    guarded = validators.extend(kind, {"pattern": lambda *_: None, "$ref": follow})
    undeclared = {key: part for key, part in schema.items() if key != "$schema"}  # It would bring the usual class back.
    try:
        error = next(guarded(undeclared, registry=Registry()).iter_errors(value), None)
    except (Unresolvable, TooIntricate, RecursionError, ArithmeticError):
        return None
    # 0.07 is a multiple of 0.01, but not in floating point.
    return _described(error) if error and error.validator != "multipleOf" else None


def _dialect(schema: Message) -> Any:
    if not isinstance(schema.get("$schema"), str):
        return Draft202012Validator
    try:
        return validators.validator_for(schema, default=None)  # type: ignore[arg-type]
    except ValueError:
        return None


def _described(error: ValidationError | SchemaError) -> str:
    return f"at /{'/'.join(map(str, error.absolute_path))}: {error.message}"
