"""Guardrail 2: arguments must fit the backend's own schema, with no coercion and no extra keys."""

import json
from itertools import islice
from typing import Any

import mcp_types as T
from jsonschema import Draft202012Validator, SchemaError, ValidationError
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from jsonschema.validators import validator_for
from referencing import Registry

from gateway.call import Caller, Refusal

COMBINERS = {"$ref", "allOf", "anyOf", "oneOf", "if", "dependentSchemas"}


def check_size(arguments: dict[str, Any], limit: int) -> None:
    try:
        size = len(json.dumps(arguments, ensure_ascii=False, allow_nan=False).encode())
    except ValueError:
        raise Refusal("validation", "The arguments hold NaN, an infinity or broken Unicode.") from None
    if size > limit:
        raise Refusal("validation", f"The arguments are {size:,} bytes; the limit is {limit:,}.")


def check_no_token(arguments: dict[str, Any], caller: Caller) -> None:
    """Whoever holds a caller's token can be that caller here, so no backend may get it."""
    if caller.token and json.dumps(caller.token)[1:-1] in json.dumps(arguments):
        raise Refusal("validation", "The request holds your token for the gateway, which no backend may have.")


def check_prompt(arguments: dict[str, Any], prompt: T.Prompt) -> None:
    declared = prompt.arguments or []
    properties = {each.name: {"type": "string"} for each in declared}
    schema = {"properties": properties, "required": [each.name for each in declared if each.required]}
    check(arguments, Draft202012Validator(closed(schema)))


def check(arguments: dict[str, Any], validator: Validator) -> None:
    if problems := [explain(best_match([error])) for error in islice(validator.iter_errors(arguments), 5)]:
        raise Refusal("validation", f"Invalid arguments. {'; '.join(problems)}.")


def compile_schema(schema: dict[str, Any]) -> Validator:
    kind = validator_for(schema, default=Draft202012Validator)
    kind.check_schema(schema)
    # With an empty registry, a $ref in a backend's schema cannot make the gateway fetch a URL.
    return kind(closed({"properties": {}} | schema), registry=Registry())


def compile_output_schema(schema: dict[str, Any] | None) -> Validator | None:
    """None where there is no schema, or one that no host could apply either."""
    if schema is None:
        return None
    kind = validator_for(schema, default=Draft202012Validator)
    try:
        kind.check_schema(schema)
    except SchemaError:
        return None
    return kind(schema, registry=Registry())


def closed(schema: Any) -> Any:
    """JSON Schema lets unknown keys in unless told otherwise. Turn that default round."""
    if not isinstance(schema, dict):
        return schema
    schema = dict(schema)
    if "items" in schema:
        schema["items"] = closed(schema["items"])
    if "properties" in schema:
        schema["properties"] = {name: closed(part) for name, part in schema["properties"].items()}
        if not schema.keys() & {"additionalProperties", "unevaluatedProperties"}:
            # additionalProperties would refuse the keys that a combined schema declares.
            schema["unevaluatedProperties" if schema.keys() & COMBINERS else "additionalProperties"] = False
    return schema


def explain(error: ValidationError) -> str:
    field = ".".join(map(str, error.absolute_path))
    # The library quotes the whole value. Cutting it short could leave half a secret, so leave it out.
    message = error.message if len(error.message) <= 300 else f"the value breaks the rule {error.validator!r}"
    return f"{field}: {message}" if field else message
