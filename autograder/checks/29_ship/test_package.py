"""package: a wheel that works on another computer, and its entry for the Registry."""

import json
from datetime import date, timedelta

from mcplings.checking import check, common
from packages import expect_dependencies, expect_listing
from visible import test_package as visible

WEEK = [*["09:00 to 17:00"] * 4, "09:00 to 19:00", "10:00 to 14:00", "closed"]

installed = visible.installed
test_builds = visible.test_builds
test_command = visible.test_command


def test_every_day(installed, rng):
    """It gives the hours of each day, refuses what is no date, and writes nothing else to stdout."""
    server, first = installed.serve("shop-hours"), date(2026, 1, 1) + timedelta(rng.randint(0, 900))
    for day in (first + timedelta(step) for step in range(7)):
        visible.expect_hours(server, rng.choice([day.isoformat(), f"{day:%d %B %Y}"]), WEEK[day.weekday()])
    visible.expect_hours(server, "8 March 2026", "closed")
    for saturday in ("March 7, 2026", "03/07/2026", "Saturday", "2026-03-07T23:30-08:00"):
        call = server.call("opening_hours", date=saturday)
        advice = "go on reading the date with dateutil's parse, and add python-dateutil to dependencies"
        call.expect(not call.is_error and call.holds(WEEK[5]), f"{WEEK[5]}, as before", advice)
    for no_date in ("not 7 March 2026", "2026-02-30", ""):
        call = server.call("opening_hours", date=no_date).given("that is no date, and the starter refuses it")
        call.expect_error("leave parse(date) as it was, and let its error through: a guess may give the wrong day")
    common.expect_clean_stdout(server)


def test_any_folder(installed):
    """The files of the folder that it is started in make no difference."""
    server = installed.serve("shop-hours", cwd_files={"hours.json": json.dumps(["another shop's hours"] * 7)})
    call = server.call("opening_hours", date="2026-03-07").given("that folder had an hours.json of its own")
    call.expect(call.holds(WEEK[5]), WEEK[5], "read only the package's own file, with importlib.resources.files")


@check(weight=2)
def test_dependencies(installed):
    """Installing it brings every library that it imports."""
    expect_dependencies(installed)


@check(weight=3)
def test_listing(answer, installed):
    """server.json is valid, and agrees with the wheel."""
    expect_listing(answer, installed)
