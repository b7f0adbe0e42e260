"""package: the checks that students get."""

import pytest
from mcplings.checking import check, install, show


@pytest.fixture(scope="module")
def installed(answer):
    return install(answer)


def expect_hours(server, date, hours):
    call = server.call("opening_hours", date=date)
    advice = "move hours.json into the package's folder, and read it with importlib.resources.files"
    call.expect_success(advice)
    call.expect(call.holds(hours), show(hours), "leave the tool and the hours as they were")


@check(gate=True, weight=0, visible=True)
def test_builds(installed):
    """The project builds into a wheel."""


@check(gate=True, weight=4, visible=True)
def test_command(installed):
    """Once it is installed, the command shop-hours serves the hours from any folder."""
    expect_hours(installed.serve("shop-hours"), "2026-03-07", "10:00 to 14:00")
