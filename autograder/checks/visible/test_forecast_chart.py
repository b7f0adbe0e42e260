"""forecast_chart: the checks that students get."""

import json
from email.message import Message

from mcplings.checking import Request, as_object, as_objects, check, common, show, tagged

STRUCTURE = tagged("no_structured_content", 'return ToolResult(content=[...], structured_content={"days": days})')
DAYS = tagged(
    "temperatures_stay_strings",
    'take date, mintempC and maxtempC from each item of report["weather"], and turn the temperatures into int',
)

test_starts = common.starts
test_has_tool = common.has_tool("forecast_chart", "city")


def days_in(wttr, city):
    report = json.loads(wttr.respond(Request("GET", f"/{city}?format=j1", Message(), b"")).body)
    return [
        {"date": day["date"], "min_c": int(day["mintempC"]), "max_c": int(day["maxtempC"])} for day in report["weather"]
    ]


def expect_days(server, wttr, city):
    before = days_in(wttr, city)
    call = server.call("forecast_chart", city=city)
    call.expect_success()
    days = as_objects(as_object(call.structured).get("days"))
    call.expect(days, 'structured content with a list under "days"', STRUCTURE)
    days = [{key: day.get(key) for key in before[0]} for day in days]
    either_side_of_midnight = (before, days_in(wttr, city))
    call.expect(days in either_side_of_midnight, f"days: {show(before)}", DAYS, f"days: {show(days)}")


@check(gate=True, weight=0, visible=True)
def test_mumbai(server, wttr):
    """The structured content holds Mumbai's three days."""
    expect_days(server, wttr, "Mumbai")
