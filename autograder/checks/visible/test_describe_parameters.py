"""describe_parameters: the checks that students get."""

from mcplings.checking import check, common
from schemas import expect_default, expect_not_null, expect_required, expect_type

test_starts = common.starts
test_has_forecast = common.has_tool("get_forecast", "city", "days", "units")
test_has_position = common.has_tool("format_position", "position")


@check(gate=True, weight=0, visible=True)
def test_forecast_keeps_its_shape(server, wttr):
    """get_forecast has its types and defaults, and works with a city alone."""
    tool = server.tool("get_forecast")
    expect_type(tool, "city", tool.parameters["city"], "string")
    expect_type(tool, "days", tool.parameters["days"], "integer")
    expect_required(tool, "city", tool.required)
    expect_default(tool, "days", 3)
    expect_default(tool, "units", "metric")
    server.call("get_forecast", city="Oslo").expect_success("leave the starter's body as it was")


@check(weight=2, visible=True)
def test_descriptions(server):
    """city, days and units have descriptions."""
    tool = server.tool("get_forecast")
    for name in ("city", "days", "units"):
        schema = tool.parameters[name]
        advice = f'hint it as Annotated[…, Field(description="…")]; a # comment beside {name} is not sent'
        tool.expect(str(schema.get("description", "")).strip(), f"a description of {name}", advice, {name: schema})
        expect_not_null(tool, name, schema)
