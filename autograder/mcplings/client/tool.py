"""A tool as tools/list describes it, read so that any valid way of writing a schema counts."""

from dataclasses import dataclass

from mcplings.client.protocol import Message, as_object, as_objects

MAX_DEPTH = 8


@dataclass(frozen=True)
class ListedTool:
    listing: Message

    @property
    def name(self) -> str:
        return str(self.listing.get("name"))

    @property
    def description(self) -> str:
        return str(self.listing.get("description") or "").strip()

    @property
    def input_schema(self) -> Message:
        return as_object(self.listing.get("inputSchema"))

    @property
    def output_schema(self) -> Message:
        return as_object(self.listing.get("outputSchema"))

    @property
    def parameters(self) -> dict[str, Message]:
        return properties(self.input_schema)

    @property
    def required(self) -> list[str]:
        return required(self.input_schema)


def properties(schema: Message, root: Message | None = None) -> dict[str, Message]:
    """An object schema's properties, each with its reference followed."""
    root = root or schema
    return {name: resolve(as_object(part), root) for name, part in as_object(schema.get("properties")).items()}


def required(schema: Message) -> list[str]:
    names = schema.get("required")
    return [str(name) for name in names] if isinstance(names, list) else []


def resolve(schema: Message, root: Message) -> Message:
    """The schema, merged with the local `$ref` that it may hold."""
    target = root if "$ref" in schema else {}
    for step in str(schema.get("$ref", "")).split("/")[1:]:
        target = as_object(target.get(step))
    return target | {key: value for key, value in schema.items() if key != "$ref"}


def types(schema: Message, depth: int = MAX_DEPTH) -> set[str]:
    """The JSON types that a schema allows. Empty if it names none."""
    own = schema.get("type", [])
    found = {str(name) for name in (own if isinstance(own, list) else [own])}
    for option in as_objects(schema.get("anyOf") or schema.get("oneOf")) if depth else []:
        found |= types(option, depth - 1)
    return found
