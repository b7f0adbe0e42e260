"""resource_templates: a temperature for every device, in either unit."""

import json
from urllib.parse import quote

import pytest
from contents import REFUSE, expect_labels, listed, read
from mcplings.checking import check, common, show
from mcplings.runner.session import as_object
from mcplings.standins._places import coined

TEMPLATE = "station://temperature/{device}{?units}"
ONE_DECIMAL = 0.0501
AFRESH = "call readings() inside the function, and look the device up in it"


@pytest.fixture(autouse=True)
def plant(answer):
    def plant(readings):
        (answer.workspace / "readings.json").write_text(json.dumps(readings), encoding="utf-8")
        return readings

    plant({"roof": 21.5, "cellar": 9})
    return plant


def uri_of(device, units=None):
    return f"station://temperature/{quote(device, safe='')}" + (f"?units={units}" if units else "")


def odd_readings(rng):
    names = [f"Küche {coined(rng)}", f"shed/{coined(rng)}", "Probe #2?", "valve 100%25", "a+b"]
    return dict(zip(names, rng.sample(range(1, 40), len(names)), strict=True))


def expect_reading(got, device, temperature, units, next_step):
    got.given(f"the device's name was {show(device)}")
    reading = as_object(got.expect_json(next_step))
    value = reading.get("temperature")
    right = type(value) in (int, float) and temperature - ONE_DECIMAL < value < temperature + ONE_DECIMAL
    wanted = show({"device": device, "temperature": round(temperature, 1), "units": units})
    got.expect(right and (reading.get("device"), reading.get("units")) == (device, units), wanted, next_step)


def find(server):
    advice = f'put @mcp.resource("{TEMPLATE}") above a function with those two parameters'
    return listed(server, "resources/templates/list", "resourceTemplates", "uriTemplate", TEMPLATE, advice)


test_starts = common.starts


@check(gate=True, weight=0, visible=True)
def test_listed(server):
    """The template is listed."""
    find(server)


@check(gate=True, weight=0, visible=True)
def test_roof(server):
    """The roof's temperature is in celsius by default."""
    advice = 'give units the default "celsius", and return a dict with the three keys'
    expect_reading(read(server, uri_of("roof")), "roof", 21.5, "celsius", advice)


@check(gate=True, weight=2)
def test_any_device(server, plant, rng):
    """Each read gives the device's latest temperature."""
    device = coined(rng)
    for units, celsius in [(None, rng.randint(10, 400) / 10), ("celsius", rng.randint(-300, -10) / 10)]:
        plant({coined(rng): 50, device: celsius})
        expect_reading(read(server, uri_of(device, units)), device, celsius, "celsius", AFRESH)


def test_labels(server):
    """The template has a description and a MIME type."""
    expect_labels(find(server), "resources/templates/list", "application/json")


@check(weight=2)
def test_fahrenheit(server, plant, rng):
    """?units=fahrenheit converts the temperature."""
    for device, celsius in plant({coined(rng): rng.randint(2, 8) * 5 + 0.3, coined(rng): -17.4}).items():
        got = read(server, uri_of(device, "fahrenheit")).given(f"it was {celsius}°C")
        expect_reading(got, device, celsius * 9 / 5 + 32, "fahrenheit", "use round(celsius * 9 / 5 + 32, 1)")


def test_zero(server, plant):
    """0°C is a temperature like any other."""
    plant({"pond": 0})
    advice = "0 counts as false in an if: ask whether the device is in readings()"
    expect_reading(read(server, uri_of("pond")).given("it was 0°C"), "pond", 0, "celsius", advice)


def test_odd_names(server, plant, rng):
    """A name may hold anything, once it is escaped."""
    for device, celsius in plant(odd_readings(rng)).items():
        advice = "use the name as it arrives: FastMCP has already unescaped it"
        expect_reading(read(server, uri_of(device)), device, celsius, "celsius", advice)


def test_unknown_device(server, answer, rng):
    """An unknown device is refused with -32602."""
    advice = f"if the device is not in readings(), {REFUSE}; other exceptions become -32603"
    read(server, uri_of(coined(rng))).expect_refusal(advice, answer.workspace)


def test_unknown_units(server, answer, rng):
    """So are unknown units."""
    advice = f"check units with an if, and {REFUSE}; in a template, a Literal that fails becomes -32603"
    for units in ("kelvin", f"f{coined(rng)}"):
        read(server, uri_of("roof", units)).expect_refusal(advice, answer.workspace)


@check(weight=2, needs="test_odd_names")
def test_devices(server, plant, rng):
    """station://devices gives a URI for each device, and each URI works."""
    advice = 'put @mcp.resource("station://devices") above a function that returns a list of URIs'
    listed(server, "resources/list", "resources", "uri", "station://devices", advice)
    for readings in ({"roof": 4, "porch": 6}, odd_readings(rng)):
        plant(readings)
        got = read(server, "station://devices").given(f"the devices were {show(list(readings))}")
        uris = got.expect_json(advice)
        whole = isinstance(uris, list) and len(uris) == len(readings) and all(isinstance(uri, str) for uri in uris)
        got.expect(whole, f"an array of {len(readings)} URIs", "make one URI for each name in readings(), at each read")
        escape = 'write station://temperature/ and then quote(name, safe=""); without safe="" a / gets through'
        found = [as_object(read(server, uri).given("your list gave it").expect_json(escape)) for uri in uris]
        got.expect(sorted(str(each.get("device")) for each in found) == sorted(readings), "each device once", escape)


test_stdout_is_clean = common.stdout_is_clean
