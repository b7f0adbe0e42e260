"""describe_parameters: descriptions, ranges, an enum and a nested model."""

from jsonschema import Draft202012Validator
from mcplings.checking import check, common, properties, required, show, tagged
from schemas import expect_required, expect_type
from visible import test_describe_parameters as visible

DESCRIBE = 'add description="…" to its Field'
DEGREES = {"latitude": 90, "longitude": 180}

test_starts = visible.test_starts
test_has_forecast = visible.test_has_forecast
test_has_position = visible.test_has_position


def expect_agreement(server, name, arguments, allowed, next_step):
    """The schema tells a model whether these arguments are allowed, and the server holds to it."""
    tool = server.tool(name)
    forbids = tagged("range_only_in_the_body", f"a schema that forbids {show(arguments)}")
    tool.expect(
        Draft202012Validator(tool.input_schema).is_valid(arguments) == allowed,
        expected=f"a schema that allows {show(arguments)}" if allowed else forbids,
        next_step=next_step,
    )
    call = server.call(name, **arguments)
    if allowed:
        call.expect_success("leave the starter's body as it was")
    else:
        call.expect_error(next_step)


test_forecast_keeps_its_shape = visible.test_forecast_keeps_its_shape
test_descriptions = visible.test_descriptions


@check(weight=2)
def test_days(server, wttr, rng):
    """days runs from 1 to 3."""
    city = wttr.plant(rng).name
    for days in (0, 1, 2, 3, 4):
        advice = "use Field(ge=1, le=3); gt and lt leave out the ends, and an `if` in the body is not in the schema"
        expect_agreement(server, "get_forecast", {"city": city, "days": days}, 1 <= days <= 3, advice)


@check(weight=2)
def test_units(server, wttr, rng):
    """units is metric or imperial."""
    city = wttr.plant(rng).name
    for units, allowed in [("metric", True), ("imperial", True), (rng.choice(["kelvin", "celsius", "si"]), False)]:
        advice = 'hint it as Literal["metric", "imperial"], which becomes an enum'
        expect_agreement(server, "get_forecast", {"city": city, "units": units}, allowed, advice)


@check(weight=1)
def test_position_nests(server):
    """position is an object with a latitude and a longitude."""
    tool = server.tool("format_position")
    expect_required(tool, "position", tool.required)
    position = tool.parameters["position"]
    fields = properties(position, tool.input_schema)
    for name in DEGREES:
        advice = f"declare it in the class, as in {name}: float = Field(…)"
        tool.expect(name in fields, f"position with the property {name}", advice)
        expect_type(tool, name, fields[name], "number")
        expect_required(tool, name, required(position))


@check(needs="test_position_nests")
def test_position_descriptions(server):
    """latitude and longitude have descriptions."""
    tool = server.tool("format_position")
    fields = properties(tool.parameters["position"], tool.input_schema)
    for name in DEGREES:
        described = str(fields[name].get("description", "")).strip()
        tool.expect(described, f"a description of {name}", DESCRIBE, {name: fields[name]})


@check(weight=2, needs="test_position_nests")
def test_position_ranges(server, rng):
    """latitude runs from -90 to 90, and longitude from -180 to 180."""
    for name, end in DEGREES.items():
        for value in (-end - 0.25, -end, end, end + 0.25):
            position = {other: rng.randint(-80, 80) + 0.5 for other in DEGREES} | {name: value}
            advice = f"give {name} Field(ge=-{end}, le={end}); gt and lt leave out the ends"
            expect_agreement(server, "format_position", {"position": position}, abs(value) <= end, advice)


@check(weight=0)
def test_stdout_is_clean(server):
    """Stdout carries nothing but protocol messages."""
    common.expect_clean_stdout(server)
