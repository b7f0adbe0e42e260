"""validate_arguments: arguments must fit the backend's own schema."""

from random import Random

import gateways
import pytest
from gateways import expect_passed, expect_refused
from mcplings.checking import check, common, show, tagged
from visible import test_validate_arguments as visible
from visible.test_validate_arguments import SCHEMA, expect_named

BADGE = {"type": "object", "properties": {"badge": {"type": "integer", "minimum": 1}}, "required": ["badge"]}
PAIR = {"type": "array", "prefixItems": [{"type": "integer"}, {"type": "string"}]}  # tuple[int, str]
NOTE = {
    "properties": {"title": {"type": "string"}, "author": {"type": "string"}},
    "dependentRequired": {"author": ["title"]},
    "additionalProperties": True,
}
# A parameter's schema, values that fit it, and values that do not.
FIELDS = {
    "title": ({"type": "string"}, ["", " 10 ", "Zürich\n" * 3000], [7, 0, None, ["a"], {}]),
    "floor": ({"type": "integer", "minimum": 0}, [0, 10**12], [-1, 1.5, "0", "", False, None, "ten " * 5000]),
    "depth": ({"type": "integer", "maximum": 0}, [0, -7], [1]),
    "share": ({"type": "number", "minimum": -0.5, "maximum": 1}, [-0.5, 1, 0], [-0.51, 1.0000001, True, "0.5"]),
    "price": ({"type": "number", "exclusiveMinimum": 0}, [0.0000123456789, 3], [0]),
    "urgent": ({"type": "boolean"}, [False, True], [0, 1, "true", None]),
    "units": ({"type": "string", "enum": ["metric", "imperial"]}, ["metric", "imperial"], ["Metric", ""]),
    "initials": ({"type": "string", "minLength": 1, "maxLength": 3}, ["a", "ééé"], ["", "abcd"]),
    "remark": ({"type": ["string", "null"]}, [None, "a"], [5]),
    "seats": ({"type": "array", "items": {"type": "integer"}}, [[], [2, 2, 1]], ["[1]", {}, [1] * 300 + ["2"], [True]]),
    "code": ({"type": "string", "pattern": "^[A-Z]{2}$"}, ["NO"], ["no", "NOR"]),
    "tags": ({"type": "array", "items": {"type": "string"}, "maxItems": 2}, [["a", "b"]], [["a", "b", "c"]]),
    "until": ({"anyOf": [{"type": "integer"}, {"type": "null"}]}, [None, 3], ["3"]),
    "steps": (
        {"type": "array", "uniqueItems": True, "items": {"type": "integer", "multipleOf": 5}},
        [[5, 0]],
        [[5, 5], [7]],
    ),
    "kind": ({"type": "string", "const": "room", "default": "room"}, ["room"], ["hall", None]),
    **{name: ({"type": "string"}, ["a"], []) for name in ("format", "default", "description")},  # Keywords too.
    "pass": (BADGE | {"additionalProperties": False}, [{"badge": 1}], [{"badge": 1, "badges": 2}]),
    "point": (PAIR, [[1, "a"]], [[1, 2], ["1", "a"]]),
    "scores": ({"type": "object", "additionalProperties": {"type": "integer"}}, [{}, {"badge": 1}], [{"badge": "1"}]),
    "visitor": ({"$ref": "#/$defs/Badge"}, [{"badge": 4}], [{"badge": 0}]),
    "guests": ({"type": "array", "items": BADGE}, [[], [{"badge": 2}]], [[{"badge": 1}, {"badge": True}], [{}]]),
    "deputy": ({"anyOf": [BADGE, {"type": "null"}]}, [None, {"badge": 3}], [{"badge": "3"}, {}]),
    "owner": (
        BADGE,
        [{"badge": 1}],
        [[], '{"badge": 1}', {}, {"badge": "1"}],
    ),
}
IN_A_UNION = tagged(
    "stops_at_any_of",
    "an anyOf keeps its causes in error.context: report the json_path and message of best_match([error]), "
    "from jsonschema.exceptions",
)
BAD_VALUES = [(field, value) for field, (_, _, values) in FIELDS.items() for value in values]


@pytest.fixture(scope="module")
def backend(pytestconfig):
    with gateways.Tools(Random(f"{pytestconfig.option.seed}/backend")) as tools:
        properties = {field: schema for field, (schema, _, _) in FIELDS.items()}
        for name, schema in {
            "book_room": {"properties": properties, "$defs": {"Badge": BADGE}},
            "ping": {},
            "add_note": NOTE,
        }.items():
            tools.add_tool(name, tools.acknowledge, "", {"inputSchema": {"type": "object", **schema}})
        yield tools


server = visible.server
test_starts = visible.test_starts
test_good_call = visible.test_good_call


@check(gate=True, weight=0)
def test_valid_calls(server, backend, rng):
    """A call that fits its schema gets through unchanged."""
    advice = tagged(
        "requires_everything", "refuse only what the tool's own schema refuses; an optional parameter may be left out"
    )
    expect_passed(server, backend, "web_search", {"query": gateways.word(rng)}, advice)
    expect_passed(server, backend, backend.new_tool, {backend.new_text: "a", backend.new_number: 2}, advice)


test_wrong_type = visible.test_wrong_type


@check(needs="test_wrong_type")
def test_valid_values(server, backend):
    """Whatever the schema allows gets through unchanged."""
    advice = "refuse only what the tool's own schema refuses: an empty string and the ends of a range are allowed"
    for number in (1, backend.new_limit):
        expect_passed(server, backend, backend.new_tool, {backend.new_text: "", backend.new_number: number}, advice)
    expect_passed(server, backend, "ping", {}, 'a schema need not have "properties" or "required"')
    for turn in range(3):
        arguments = {field: values[turn % len(values)] for field, (_, values, _) in FIELDS.items()}
        expect_passed(server, backend, "book_room", arguments, f"{SCHEMA}, and send them on as they came")


@check(weight=2)
def test_missing_argument(server, backend):
    """A missing argument is refused by name."""
    expect_named(server, backend, "send_alert", {"city": "Oslo"}, "message", "message is required")
    expect_named(server, backend, "get_weather", {}, "city", "city is required")
    expect_named(server, backend, "send_alert", {"message": "Snow"}, "city", "city is required")
    expect_named(server, backend, "web_search", {"limit": 3}, "query", "query is required")


@check(weight=2)
def test_unknown_argument(server, backend, rng):
    """An argument that the schema does not list is refused by name."""
    extra = gateways.word(rng)
    advice = tagged(
        "open_schema", 'JSON Schema lets unknown keys in, unless the schema has "additionalProperties": False'
    )
    expect_named(server, backend, "get_weather", {"city": "Oslo", extra: 1}, extra, "there is no such field", advice)
    for tool, arguments, field in (
        ("get_weather", {"city": "Oslo", "limit": 1}, "limit"),
        ("get_weather", {"City": "Oslo", "city": "Oslo"}, "City"),
        ("get_weather", {"city": "Oslo", f"_{extra}": None}, f"_{extra}"),
        ("list_directory", {extra: ""}, extra),
        ("ping", {extra: 0}, extra),
        ("add_note", {"title": "a", extra: "b"}, extra),
    ):
        expect_named(server, backend, tool, arguments, field, "its schema does not list that field", advice)


@check(weight=2)
def test_any_schema(server, backend, rng):
    """The rules come from the backend's schema, whichever tool it is."""
    why = f"its schema allows 1 to {backend.new_limit}"
    for number in (0, backend.new_limit + 1):
        arguments = {backend.new_text: "a", backend.new_number: number}
        expect_named(server, backend, backend.new_tool, arguments, backend.new_number, why)
    for field, value in BAD_VALUES:
        other = rng.choice([name for name in FIELDS if name != field])
        arguments = {other: rng.choice(FIELDS[other][1]), field: value}
        why = f"the schema of {field} is {show(FIELDS[field][0])}"
        is_inside = field in ("guests", "scores", "visitor", "pass") or (field == "owner" and isinstance(value, dict))
        if field == "deputy":
            call = expect_refused(server, backend, "book_room", arguments, why, SCHEMA)
            call.expect("badge" in call.text, "an error that names the field badge", IN_A_UNION)
            continue
        expect_named(server, backend, "book_room", arguments, "badge" if is_inside else field, why)
    why, advice = 'its schema has "dependentRequired"', "give the validator the whole schema, and not some of its keys"
    expect_named(server, backend, "add_note", {"author": "Ada"}, "title", why, advice)


@check(weight=0, needs="test_any_schema")
def test_changed_schema(server, backend):
    """Once the gateway lists a new schema for a tool, that is the one that counts."""
    expect_passed(server, backend, "add_note", {"title": "a"})
    backend.add_tool("add_note", backend.acknowledge, title="integer")
    if "integer" not in show(server.tool("add_note").input_schema):
        return
    advice = tagged("keeps_the_validator", "the backend changed this schema: make the validator anew in each call")
    expect_named(server, backend, "add_note", {"title": "a"}, "title", "title has become an integer", advice)
    expect_passed(server, backend, "add_note", {"title": 1}, advice)


@check(weight=0)
def test_unknown_tool(server, backend, rng):
    """A tool that does not exist is a tool error."""
    advice = "get_tool gives None for a tool that does not exist: raise ToolError then"
    with common.advising(advice):
        expect_refused(server, backend, gateways.word(rng), {}, "the backend has no such tool", advice)
        expect_refused(server, backend, "WEB_SEARCH", {"query": "mcp"}, "the backend has no such tool", advice)


test_stdout_is_clean = common.stdout_is_clean_unscored
