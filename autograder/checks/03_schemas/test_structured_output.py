"""structured_output: an output schema that results obey."""

from mcplings.checking import check, common, required
from visible import test_structured_output as visible
from visible.test_structured_output import FIELDS, expect_conditions

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_schema = visible.test_schema


@check(weight=1)
def test_fields_are_required(server):
    """The output schema requires all four."""
    tool = server.tool("get_conditions")
    promised = required(tool.output_schema)
    tool.expect(
        set(FIELDS) <= set(promised),
        received={"required": promised},
        expected=f"all of {', '.join(FIELDS)}, so that a host can count on them",
        next_step="give the fields no defaults",
    )


test_mumbai = visible.test_mumbai


@check(weight=5)
def test_any_city(server, wttr, rng):
    """The result is what the service reports, below zero too."""
    for celsius in (rng.randint(1, 40), -rng.randint(1, 30)):
        nickname = wttr.unknown_city(rng)
        expect_conditions(server, nickname, wttr.plant(rng, asked_as=nickname, temp_c=celsius))


def test_unknown_city(server, wttr, rng):
    """An unknown city is a tool error."""
    call = server.call("get_conditions", city=wttr.unknown_city(rng)).given("the weather service answered 500")
    call.expect_error("let the ToolError from fetch through; a made-up result would fit the schema, and be false")


test_stdout_is_clean = common.stdout_is_clean
