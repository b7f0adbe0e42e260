"""resource_templates: the checks that students get."""

import json
from urllib.parse import quote

import pytest
from contents import listed, read
from mcplings.checking import as_object, check, common, show, tagged

TEMPLATE = "station://temperature/{device}{?units}"
ONE_DECIMAL = 0.0501


@pytest.fixture(autouse=True)
def plant(answer):
    def plant(readings):
        (answer.workspace / "readings.json").write_text(json.dumps(readings), encoding="utf-8")
        return readings

    plant({"roof": 21.5, "cellar": 9})
    return plant


def uri_of(device, units=None):
    return f"station://temperature/{quote(device, safe='')}" + (f"?units={units}" if units else "")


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
    advice = tagged("bare_number", 'give units the default "celsius", and return a dict with the three keys')
    expect_reading(read(server, uri_of("roof")), "roof", 21.5, "celsius", advice)
