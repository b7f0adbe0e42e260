"""resource_templates: a temperature for every device, in either unit."""

import json

from contents import REFUSE, expect_labels, listed, read
from mcplings.checking import as_object, check, coined, common, show, tagged, texts
from trees import rewrite
from visible import test_resource_templates as visible
from visible.test_resource_templates import expect_reading, find, uri_of

AFRESH = tagged("reads_once", "call readings() inside the function, and look the device up in it")

plant = visible.plant


def odd_readings(rng):
    names = [
        f"Küche {coined(rng)}",
        f"shed/{coined(rng)}..2",
        ".Probe #2?",
        "valve 100%25",
        "_a+b",
        "Attic",
        "attic",
        " attic ",
    ]
    names += [
        texts.with_each()(rng),
        "x?units=fahrenheit",
        "shed/",
        "7",
        "null",
        "Caf\u00e9",
        "Cafe\u0301",
        "東",
        "long " * 60 + "name",
    ]
    return dict(zip(names, rng.sample(range(1, 40), len(names)), strict=True))


test_starts = visible.test_starts
test_listed = visible.test_listed
test_roof = visible.test_roof


@check(gate=True, weight=2)
def test_any_device(server, plant, rng):
    """Each read gives the device's latest temperature."""
    device = coined(rng)
    for units, celsius in [(None, rng.randint(10, 400) / 10), ("celsius", rng.randint(410, 900) / 10)]:
        plant({coined(rng): 50, device: celsius})
        expect_reading(read(server, uri_of(device, units)), device, celsius, "celsius", AFRESH)


def test_labels(server):
    """The template has a description and a MIME type."""
    expect_labels(find(server), "resources/templates/list", "application/json")


@check(weight=2)
def test_fahrenheit(server, plant, rng):
    """?units=fahrenheit converts the temperature."""
    values = [rng.randint(2, 8) * 5 + 0.3, -17.4, -40, -160 / 9, 1251, 20.1, 21.549, rng.randint(-9000, 9000) / 100]
    for device, celsius in plant({f"{coined(rng)}{number}": each for number, each in enumerate(values)}).items():
        got = read(server, uri_of(device, "fahrenheit")).given(f"it was {celsius}°C")
        expect_reading(got, device, celsius * 9 / 5 + 32, "fahrenheit", "use round(celsius * 9 / 5 + 32, 1)")


def test_zero(server, plant):
    """0°C is a temperature like any other."""
    plant({"pond": 0})
    advice = tagged("zero_is_missing", "0 counts as false in an if: ask whether the device is in readings()")
    expect_reading(read(server, uri_of("pond")).given("it was 0°C"), "pond", 0, "celsius", advice)
    expect_reading(read(server, uri_of("pond", "fahrenheit")).given("it was 0°C"), "pond", 32, "fahrenheit", advice)


@check(weight=0)
def test_quick_change(server, answer):
    """A reading that has only just changed is the one that is given, whatever its size."""
    for celsius in (-273.149, 1538.051):
        rewrite(answer.workspace / "readings.json", json.dumps({"kiln": celsius}).encode())
        got = read(server, uri_of("kiln")).given(f"it had just become {celsius}°C")
        expect_reading(got, "kiln", celsius, "celsius", AFRESH)


def test_odd_names(server, plant, rng):
    """A name may hold spaces, slashes and other punctuation, once it is escaped."""
    for device, celsius in plant(odd_readings(rng)).items():
        advice = tagged("unescapes_twice", "use the name as it arrives: FastMCP has already unescaped it")
        expect_reading(read(server, uri_of(device)), device, celsius, "celsius", advice)
    device = "shed/a+b?units=celsius&c %41"
    plant({device: 10})
    expect_reading(read(server, uri_of(device, "fahrenheit")), device, 50, "fahrenheit", advice)


def test_unknown_device(server, answer, plant, rng):
    """An unknown device is refused with -32602."""
    advice = f"if the device is not in readings(), {REFUSE}; other exceptions become -32603"
    read(server, uri_of("cellar"))
    plant({"roof": 21.5})
    for device in (coined(rng), "Roof", "roo", "roof ", "roof/x", "cellar"):
        for units in (None, "fahrenheit"):
            got = read(server, uri_of(device, units)).given("by then the only device was roof")
            got.expect_refusal(advice, answer.workspace)


def test_unknown_units(server, answer, rng):
    """So are unknown units."""
    advice = f"check units with an if, and {REFUSE}; in a template, a Literal that fails becomes -32603"
    for units in ("kelvin", f"f{coined(rng)}", "c", "F", "fahr", "celsius2", "Celsius", "FAHRENHEIT", "celsius%20"):
        read(server, uri_of("roof", units)).expect_refusal(advice, answer.workspace)


@check(weight=2, needs="test_odd_names")
def test_devices(server, plant, rng):
    """station://devices gives a URI for each device, and each URI works."""
    advice = 'put @mcp.resource("station://devices") above a function that returns a list of URIs'
    listed(server, "resources/list", "resources", "uri", "station://devices", advice)
    for readings in ({"freezer": -127, "porch": 0}, {}, odd_readings(rng)):
        plant(readings)
        got = read(server, "station://devices").given(f"the devices were {show(list(readings))}")
        uris = got.expect_json(advice)
        whole = isinstance(uris, list) and len(uris) == len(readings) and all(isinstance(uri, str) for uri in uris)
        got.expect(whole, f"an array of {len(readings)} URIs", "make one URI for each name in readings(), at each read")
        escape = tagged(
            "slash_gets_through",
            'write station://temperature/ and then quote(name, safe=""); without safe="" a / gets through',
        )
        found = [as_object(read(server, uri).given("your list gave it").expect_json(escape)) for uri in uris]
        got.expect(sorted(str(each.get("device")) for each in found) == sorted(readings), "each device once", escape)
    plant({f"probe{number}": 1 for number in range(1200)})
    got = read(server, "station://devices").given("there were 1200 devices")
    uris = got.expect_json(advice)
    got.expect(isinstance(uris, list) and len(uris) == 1200, "an array of 1200 URIs", "leave no device out")


test_stdout_is_clean = common.stdout_is_clean
