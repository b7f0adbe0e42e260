"""What OpenAI's API refuses. Its client library checks none of this before sending."""

import re
from typing import Any

from mcplings.standins.model.conversation import Json, Offered

TOOL_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
MAX_TOOLS = 128
KINDS = {dict: "an object", list: "an array", str: "a string", int: "an integer", bool: "a boolean"}


class Refused(Exception):
    """A 400. `param` is the part of the request that is wrong."""

    def __init__(self, message: str, param: str | None = None, code: str | None = None, status: int = 400) -> None:
        super().__init__(message)
        self.param = param
        self.code = code
        self.status = status


def expect(value: Any, kind: type, param: str) -> Any:
    if value is None:
        raise Refused(f"Missing required parameter: '{param}'.", param, "missing_required_parameter")
    if not isinstance(value, kind):
        got = KINDS.get(type(value), "a number")
        raise Refused(f"Invalid type for '{param}': expected {KINDS[kind]}, but got {got}.", param, "invalid_type")
    return value


def objects(value: Any, param: str) -> list[tuple[str, Json]]:
    """The objects of an array that may not be empty, each with its place in the request."""
    if not expect(value, list, param):
        raise Refused(f"Invalid '{param}': empty array. Expected at least one item.", param, "empty_array")
    return [(f"{param}[{index}]", expect(item, dict, f"{param}[{index}]")) for index, item in enumerate(value)]


def one_of(value: Any, allowed: tuple[str, ...], param: str) -> str:
    if expect(value, str, param) not in allowed:
        raise Refused(f"Invalid value for '{param}': {value!r}. Supported: {', '.join(allowed)}.", param)
    return str(value)


def content(value: Any, param: str) -> str:
    """The text of a message: a string, or an array of parts."""
    if isinstance(value, list):
        parts = [(where, part) for where, part in objects(value, param) if expect(part.get("type"), str, where)]
        return "\n".join(expect(part["text"], str, f"{where}.text") for where, part in parts if "text" in part)
    return str(expect(value, str, param))


def offered(functions: list[tuple[str, Json]]) -> dict[str, Offered]:
    if len(functions) > MAX_TOOLS:
        message = f"Invalid 'tools': array too long. Expected at most {MAX_TOOLS}, but got {len(functions)}."
        raise Refused(message, "tools", "array_above_max_length")
    tools = {}
    for where, function in functions:
        name = expect(function.get("name"), str, f"{where}.name")
        if not TOOL_NAME.fullmatch(name):
            message = f"Invalid '{where}.name': {name!r} does not match the pattern '^{TOOL_NAME.pattern}$'."
            raise Refused(message, f"{where}.name", "invalid_value")
        schema = expect(function.get("parameters") or {"type": "object"}, dict, f"{where}.parameters")
        strict = function.get("strict") is True
        fault = "it must be of type 'object'." if schema.get("type") != "object" else None
        if fault := fault or (not_strict(schema) if strict and "parameters" in function else None):
            message = f"Invalid schema for function '{name}': {fault}"
            raise Refused(message, f"{where}.parameters", "invalid_function_parameters")
        description = expect(function.get("description") or "", str, f"{where}.description")
        tools[name] = Offered(name, description, schema, strict)
    return tools


def tool_choice(choice: Any, tools: dict[str, Offered]) -> str:
    if isinstance(choice, dict):
        function = expect(choice.get("function", choice), dict, "tool_choice.function")
        return one_of(function.get("name"), tuple(tools), "tool_choice")
    return one_of(choice or "auto", ("auto", "none", "required"), "tool_choice")


def reply_schema(kind: Any, details: Any, prompt: str, param: str) -> Json | None:
    """The schema that a response format asks for."""
    if one_of(kind, ("text", "json_object", "json_schema"), f"{param}.type") == "text":
        return None
    if kind == "json_object":
        if "json" not in prompt.lower():
            raise Refused(f"The messages must contain the word 'json' to use '{param}' of type 'json_object'.", param)
        return {}
    name = expect(expect(details, dict, f"{param}.json_schema").get("name"), str, f"{param}.name")
    schema: Json = expect(details.get("schema"), dict, f"{param}.schema")
    if details.get("strict") is True and (fault := not_strict(schema)):
        raise Refused(f"Invalid schema for response_format '{name}': {fault}", param)
    return schema


def not_strict(schema: Any, context: tuple[str, ...] = ()) -> str | None:
    """Why strict mode refuses this schema, if it does."""
    if not isinstance(schema, dict):
        return None
    kind = schema.get("type")
    if "object" in (kind if isinstance(kind, list) else [kind]):
        if schema.get("additionalProperties") is not False:
            return f"In context={context}, 'additionalProperties' is required to be supplied and to be false."
        for name in schema.get("properties", {}):
            if name not in schema.get("required", []):
                return f"In context={context}, 'required' must include every key in properties. Missing '{name}'."
    inner: list[tuple[tuple[str, ...], Any]] = [(("items",), schema.get("items"))]
    inner += [((key, name), each) for key in ("properties", "$defs") for name, each in schema.get(key, {}).items()]
    inner += [(("anyOf", str(index)), each) for index, each in enumerate(schema.get("anyOf", []))]
    return next(filter(None, (not_strict(each, context + path) for path, each in inner)), None)
