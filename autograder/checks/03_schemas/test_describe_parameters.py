"""describe_parameters: descriptions, ranges, an enum and a nested model."""

import re

from jsonschema import Draft202012Validator
from mcplings.checking import check, common, for_all, numbers, properties, required, show, tagged, texts
from schemas import expect_not_null, expect_required, expect_type
from visible import test_describe_parameters as visible

DESCRIBE = 'add description="…" to its Field'
UNITS = ("metric", "imperial")
DEGREES = {"latitude": 90, "longitude": 180}
HAIR = 1e-12
NUMBER = r"-?\d+(?:\.\d+)?(?:e[+-]?\d+)?"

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
    return call


def expect_forecast(server, arguments, allowed, next_step):
    """What is allowed also reaches the starter's body as it was given."""
    call = expect_agreement(server, "get_forecast", arguments, allowed, next_step)
    if allowed:
        days, scale = arguments.get("days", 3), "°F" if arguments.get("units") == "imperial" else "°C"
        advice = "leave the starter's body as it was, and let it get days as a number and units as a plain string"
        call.expect(show(call.data).count(scale) == days, f"{days} day(s), in {scale}", advice)


test_forecast_keeps_its_shape = visible.test_forecast_keeps_its_shape
test_descriptions = visible.test_descriptions


@check(weight=2)
@for_all(days=lambda rng: numbers.around(rng, 1, 3), always=[*numbers.edges(1, 3), 2, -1, 1.5, None], cases=2)
def test_days(server, wttr, rng, days):
    """days runs from 1 to 3."""
    advice = "use Field(ge=1, le=3); gt and lt leave out the ends, and an `if` in the body is not in the schema"
    expect_forecast(server, {"city": wttr.plant(rng).name, "days": days}, days in (1, 2, 3), advice)


@check(needs="test_days")
def test_city(server, wttr, rng):
    """city is any string, and nothing else."""
    for city in ("Å", texts.with_each()(rng) + " by Taumatawhakatangihangakoauauotamatea" * 8):
        wttr.places[city.casefold()] = wttr.places["oslo"]
        server.call("get_forecast", city=city).expect_success("a city's name may have any length and any sign")
    wttr.places["none"] = wttr.places["123"] = wttr.places["oslo"]
    for city in (None, 123):
        expect_agreement(server, "get_forecast", {"city": city}, False, "hint city as str, and convert nothing to one")


def other_units(rng):
    return texts.near(rng, rng.choice(UNITS))


@check(weight=2)
@for_all(
    units=other_units,
    always=[*UNITS, "kelvin", "standard", "Metric", "metric ", "", "metrics", "nonimperial", None],
    cases=1,
)
def test_units(server, wttr, rng, units):
    """units is metric or imperial."""
    advice = 'hint it as Literal["metric", "imperial"], which becomes an enum'
    expect_forecast(server, {"city": wttr.plant(rng).name, "units": units}, units in UNITS, advice)


@check(weight=1)
def test_position_nests(server):
    """position is an object with a latitude and a longitude."""
    tool = server.tool("format_position")
    expect_required(tool, "position", tool.required)
    position = tool.parameters["position"]
    advice = "hint it as your class alone, with no `| None`"
    tool.expect(not Draft202012Validator(tool.input_schema).is_valid({"position": None}), "no null position", advice)
    fields = properties(position, tool.input_schema)
    for name in DEGREES:
        advice = f"declare it in the class, as in {name}: float = Field(…)"
        tool.expect(name in fields, f"position with the property {name}", advice)
        expect_type(tool, name, fields[name], "number")
        expect_not_null(tool, name, fields[name])
        expect_required(tool, name, required(position))
        others = {other: 1 for other in DEGREES if other != name}
        for given in (others | {name[:3]: 1}, others | {name: None}):
            advice = f"let {name} be a plain float, with no alias, and fill nothing in for it"
            expect_agreement(server, "format_position", {"position": given}, False, advice)


@check(needs="test_position_nests")
def test_position_descriptions(server):
    """latitude and longitude have descriptions."""
    tool = server.tool("format_position")
    fields = properties(tool.parameters["position"], tool.input_schema)
    for name in DEGREES:
        described = str(fields[name].get("description", "")).strip()
        tool.expect(described, f"a description of {name}", DESCRIBE, {name: fields[name]})


def degrees(end):
    return lambda rng: rng.randint(-end * 125, end * 125) / 100


@check(weight=2, needs="test_position_nests")
@for_all(
    latitude=degrees(90),
    longitude=degrees(180),
    always=[
        (0, 0),
        (90, -180),
        (-12.3456789012, 0.000000001),
        *((latitude, 0.5) for latitude in numbers.edges(-90, 90, step=HAIR)),
        *((0.5, longitude) for longitude in numbers.edges(-180, 180, step=HAIR)),
    ],
    cases=1,
)
def test_position_ranges(server, latitude, longitude):
    """latitude runs from -90 to 90, and longitude from -180 to 180."""
    position = {"latitude": latitude, "longitude": longitude}
    allowed = all(abs(position[name]) <= end for name, end in DEGREES.items())
    advice = "give latitude Field(ge=-90, le=90) and longitude Field(ge=-180, le=180); gt and lt leave out the ends"
    advice += ", and rounding lets in what is just outside"
    call = expect_agreement(server, "format_position", {"position": position}, allowed, advice)
    if allowed:
        found = [float(number) for number in re.findall(NUMBER, call.text.lower())]
        advice = "leave the starter's body as it was, and do not round or change either number"
        call.expect(found == [latitude, longitude], f"{latitude},{longitude}", advice)


@check(weight=0)
def test_stdout_is_clean(server):
    """Stdout carries nothing but protocol messages."""
    common.expect_clean_stdout(server)
