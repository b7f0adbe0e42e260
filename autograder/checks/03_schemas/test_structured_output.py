"""structured_output: an output schema that results obey."""

from mcplings.checking import check, common, faults, for_all, one_of, required, texts
from visible import test_structured_output as visible
from visible.test_structured_output import FIELDS, expect_conditions

STORM = "Moderate or heavy rain in area with thunder, Light Rain Shower, Mist, Patches Of Fog"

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
@for_all(
    celsius=lambda rng: rng.randint(-60, 55),
    humidity=lambda rng: rng.randint(0, 100),
    condition=one_of("Sunny", "Patchy rain nearby", "Light Rain, Mist"),
    area=texts.awkward,
    always=[
        (0, 0, ..., texts.with_each()),
        (-68, 100, STORM, "Rio de Janeiro"),
        (54, ..., "Partly cloudy", "São Tomé"),
    ],
    cases=1,
)
def test_any_city(server, wttr, rng, celsius, humidity, condition, area):
    """The result is what the service reports, below zero too."""
    city = wttr.unknown_city(rng)
    place = wttr.plant(rng, asked_as=city, name=area, temp_c=celsius, humidity=humidity, condition=condition)
    expect_conditions(server, city, place)


def test_weather_changes(server, wttr, rng):
    """Each call holds what the service reports at that time."""
    city = wttr.unknown_city(rng)
    expect_conditions(server, city, wttr.plant(rng, name=city, temp_c=3))
    with common.advising("call fetch(city) each time, and keep nothing: the weather has changed since the last call"):
        expect_conditions(server, city, wttr.plant(rng, name=city, temp_c=9))
    for fault in (faults.Fault(503), faults.DROPS[0], faults.Fault(500)):
        with fault.at(wttr):
            call = server.call("get_conditions", city=city).given(f"the service, which had known that city, {fault}")
        call.expect_error("let the ToolError from fetch through: an earlier report is not the weather now")
    with common.advising("call fetch(city) each time, and keep nothing from a failed call: the service has recovered"):
        expect_conditions(server, city, wttr.plant(rng, name=city, temp_c=5))


def test_unknown_city(server, wttr, rng):
    """An unknown city is a tool error."""
    call = server.call("get_conditions", city=wttr.unknown_city(rng)).given("the weather service answered 500")
    advice = "let the ToolError from fetch through; a made-up result would fit the schema, and be false"
    call.expect_error(advice)
    with wttr.answering(lambda _: wttr.error(404)):
        call = server.call("get_conditions", city=wttr.unknown_city(rng))
    call.given("the weather service answered 404, as older versions do").expect_error(advice)


test_stdout_is_clean = common.stdout_is_clean
