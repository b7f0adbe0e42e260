"""validate_arguments: arguments must fit the backend's own schema."""

import gateways
from gateways import expect_passed, expect_refused
from mcplings.checking import check, common, tagged
from visible import test_validate_arguments as visible
from visible.test_validate_arguments import expect_named

backend, server = visible.backend, visible.server
test_starts = visible.test_starts
test_good_call = visible.test_good_call


@check(gate=True, weight=0)
def test_valid_calls(server, backend, rng):
    """Whatever the schema allows gets through unchanged."""
    advice = tagged(
        "requires_everything", "refuse only what the tool's own schema refuses; an optional parameter may be left out"
    )
    expect_passed(server, backend, "web_search", {"query": gateways.word(rng)}, advice)
    for number in (1, backend.new_limit):
        expect_passed(server, backend, backend.new_tool, {backend.new_text: "", backend.new_number: number}, advice)


test_wrong_type = visible.test_wrong_type


@check(weight=2)
def test_missing_argument(server, backend):
    """A missing argument is refused by name."""
    expect_named(server, backend, "send_alert", {"city": "Oslo"}, "message", "message is required")
    expect_named(server, backend, "get_weather", {}, "city", "city is required")


@check(weight=2)
def test_unknown_argument(server, backend, rng):
    """An argument that the schema does not list is refused by name."""
    extra = gateways.word(rng)
    advice = tagged(
        "open_schema", 'JSON Schema lets unknown keys in, unless the schema has "additionalProperties": False'
    )
    expect_named(server, backend, "get_weather", {"city": "Oslo", extra: 1}, extra, "there is no such field", advice)


@check(weight=2)
def test_any_schema(server, backend):
    """The rules come from the backend's schema, whichever tool it is."""
    why = f"its schema allows 1 to {backend.new_limit}"
    for number in (0, backend.new_limit + 1):
        arguments = {backend.new_text: "a", backend.new_number: number}
        expect_named(server, backend, backend.new_tool, arguments, backend.new_number, why)


@check(weight=0)
def test_unknown_tool(server, backend, rng):
    """A tool that does not exist is a tool error."""
    advice = "get_tool gives None for a tool that does not exist: raise ToolError then"
    with common.advising(advice):
        expect_refused(server, backend, gateways.word(rng), {}, "the backend has no such tool", advice)


test_stdout_is_clean = common.stdout_is_clean_unscored
