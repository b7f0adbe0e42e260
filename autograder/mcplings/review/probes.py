"""The calls that a review makes: some that fit the tool's schema, and some that break it in one way each."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from mcplings.client.protocol import Message, as_object, as_objects
from mcplings.client.tool import ListedTool, properties, required, resolve, types

MADE_UP = "mcplings-review"
"""Names nothing that exists, and is not an address."""
MAX_BAD_CALLS = 12
MAX_QUOTED = 6
MAX_LENGTH = 10_000
MAX_ITEMS = 10
MAX_PADDING = 200
MAX_DEPTH = 3
FORMATS = {
    "date": "2024-01-02",
    "date-time": "2024-01-02T03:04:05Z",
    "time": "03:04:05Z",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "uri": f"urn:example:{MADE_UP}",
}
EXAMPLE = re.compile(r"""(?i)(?:such as|e\.g\.|for example|example:),? ['"`]([\w][\w /+-]{0,39})['"`]""")


@dataclass(frozen=True)
class Probe:
    arguments: Message
    breach: str = ""
    """How it breaks the schema, if it does."""
    forgivable: bool = False
    """A tool may fairly clamp such a value, or fall back on its default."""
    made_up: bool = False
    """It fits the schema, but names something that does not exist."""


def probes(tool: ListedTool, given: Message | None, read_only: bool) -> Iterator[Probe]:
    """A tool that may change things never gets an example from its description, which could name something real."""
    root = tool.input_schema
    needed = {name: tool.parameters.get(name, {}) for name in tool.required}
    invented = {name: sample(schema, root) for name, schema in needed.items()}
    examples = {name: value for name, schema in needed.items() if read_only for value in _example(schema)}
    usual = given if given is not None else invented | examples
    yield Probe(usual, made_up=MADE_UP in repr(usual))
    if given is not None and not read_only:
        return  # Variations on real arguments would do real things.
    unknown = {name: MADE_UP for name, schema in tool.parameters.items() if sample(schema, root) == MADE_UP}
    if unknown and (nonsense := usual | unknown) != usual:
        yield Probe(nonsense, made_up=True)
    breaches = [list(_breaches(name, schema, name in needed, usual)) for name, schema in tool.parameters.items()]
    # A turn for each parameter, so that the first does not use up the allowance.
    turns = sorted(((turn, probe) for own in breaches for turn, probe in enumerate(own)), key=lambda pair: pair[0])
    yield from (probe for _, probe in turns[:MAX_BAD_CALLS])


def free_texts(tool: ListedTool) -> list[tuple[str, bool]]:
    """The first parameters that take any text, each with whether it takes a list of them."""
    samples = {name: sample(schema, tool.input_schema) for name, schema in tool.parameters.items() if name != "sql"}
    texts = [(name, value == [MADE_UP]) for name, value in samples.items() if _is_free(value)]
    return texts[:MAX_QUOTED]


def _is_free(value: object) -> bool:
    """Whether a sample is our own word, perhaps cut or padded to fit, and not a format's or a listed value."""
    return value == [MADE_UP] or isinstance(value, str) and value.startswith(MADE_UP[:8])


def sample(schema: Message, root: Message, depth: int = MAX_DEPTH) -> Any:
    """A small value that is likely to fit. If it does not, the tool refuses it, which is no finding."""
    schema = resolve(schema, root)
    if "const" in schema:
        return schema["const"]
    if isinstance(choices := schema.get("enum"), list) and choices:
        return choices[0]
    if depth < 0:
        return None
    options = as_objects(schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"))
    if options and "type" not in schema:
        return sample(next((one for one in options if one.get("type") != "null"), options[0]), root, depth - 1)
    kinds = types(schema)
    if not kinds or "string" in kinds:
        low, high = _size(schema, "minLength", MAX_PADDING) or 0, _size(schema, "maxLength", MAX_LENGTH)
        return FORMATS.get(str(schema.get("format")), MADE_UP.ljust(low, "x")[:high])
    if kinds & {"integer", "number"}:
        above = _number(schema, "exclusiveMinimum")
        lowest = _number(schema, "minimum") if above is None else above + 1
        highest = _number(schema, "maximum")
        return min(max(1, 1 if lowest is None else lowest), math.inf if highest is None else highest)
    if "array" in kinds:
        return [sample(as_object(schema.get("items")), root, depth - 1)] * (_size(schema, "minItems", MAX_ITEMS) or 1)
    if "object" in kinds:
        fields = properties(schema, root)
        return {name: sample(fields.get(name, {}), root, depth - 1) for name in required(schema)[:MAX_ITEMS]}
    return False if "boolean" in kinds else None


def _example(schema: Message) -> list[Any]:
    """At most one. An address is never taken, since the tool would go there."""
    if schema.get("type") == "array":
        return [[item] for item in _example(as_object(schema.get("items")))]
    listed = schema.get("examples")
    found = listed if isinstance(listed, list) else []
    if types(schema) == {"string"} and "enum" not in schema:
        found = [*found, *EXAMPLE.findall(str(schema.get("description")))]
    return [value for value in found if not re.search(r"[a-z][.:]|\d\.\d+\.|localhost", str(value).lower())][:1]


def _breaches(name: str, schema: Message, needed: bool, usual: Message) -> Iterator[Probe]:
    def sending(value: object, breach: str, forgivable: bool = True) -> Probe:
        return Probe(usual | {name: value}, f"{name} {breach}", forgivable)

    if needed and "default" not in schema:
        without = {key: value for key, value in usual.items() if key != name}
        yield Probe(without, f"{name} is required", forgivable="null" in types(schema))
    # These cannot be converted, as "3" can be to 3. A choice among alternatives may allow more than it seems to.
    options = as_objects(schema.get("anyOf") or schema.get("oneOf"))
    kinds = types(schema) if "type" in schema or all("type" in option for option in options) else set()
    wrong = {"unexpected": True} if kinds & {"string", "array"} else "not-a-value"
    if kinds and ("object" if isinstance(wrong, dict) else "string") not in kinds:
        yield sending(wrong, f"must be of type {' or '.join(sorted(kinds))}", forgivable=not needed)
    if isinstance(choices := schema.get("enum"), list) and kinds <= {"string", "null"} and MADE_UP not in choices:
        yield sending(MADE_UP, "must be one of the listed values", forgivable=not needed)
    if kinds & {"integer", "number"}:
        for key, step, words in [
            ("minimum", -1, "at least"),
            ("maximum", 1, "at most"),
            ("exclusiveMinimum", 0, "above"),
            ("exclusiveMaximum", 0, "below"),
        ]:
            if (bound := _number(schema, key)) is not None and abs(bound) < 2**31:
                yield sending(bound + step, f"must be {words} {bound}")
    if "string" in kinds:
        if _size(schema, "minLength", MAX_LENGTH):
            yield sending("", "must not be empty")
        if (longest := _size(schema, "maxLength", MAX_LENGTH)) is not None:
            yield sending("x" * (longest + 1), f"must have at most {longest} characters")
        if isinstance(pattern := schema.get("pattern"), str) and "[:" not in pattern:
            with suppress(re.error, OverflowError):
                if not re.search(pattern, "? ?"):  # Too short for a pattern to take long over.
                    yield sending("? ?", "must match its pattern")


def _number(schema: Message, key: str) -> float | None:
    value = schema.get(key)
    return value if type(value) in (int, float) and abs(value) < 2**53 else None  # type: ignore[arg-type]


def _size(schema: Message, key: str, most: int) -> int | None:
    value = schema.get(key)
    return value if type(value) is int and 0 <= value <= most else None
