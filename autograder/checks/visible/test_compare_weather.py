"""compare_weather: the checks that students get."""

from mcplings.checking import check, common, show, tagged

test_starts = common.starts
test_has_tool = common.has_tool("compare_weather", "cities")


def expect_comparison(call, places, failed=(), next_step="read the error: it says what went wrong"):
    found = call.expect_object("weather", "errors", next_step=next_step)
    weather, errors = found["weather"], found["errors"]
    for key, got, cities in (("weather", weather, places), ("errors", errors, failed)):
        right = isinstance(got, dict) and set(got) == set(cities)
        call.expect(right, f"under {key}, a dict with the keys {show(list(cities))}", next_step, f"{key}: {show(got)}")
    for city, place in places.items():
        wanted = {"temperature": f"{place.temp_c}°C / {place.temp_f}°F", "condition": place.condition}
        call.expect(
            isinstance(weather[city], dict) and wanted.items() <= weather[city].items(),
            received=f"{city}: {show(weather[city])}",
            expected=f"{city}: {show(wanted)}",
            next_step=tagged(
                "paired_by_arrival",
                "keep each result with its city: gather keeps their order, but replies arrive in any order",
            ),
        )
    for city, reason in errors.items():
        has_reason = reason and str(reason).strip() not in ("", "None")
        advice = "store the text of fetch_weather's ToolError: that of httpx's own exceptions can be empty"
        call.expect(has_reason, f"a reason why {city} failed", advice, f"{city}: {show(reason)}")
        borrowed = city.strip().casefold() not in (said := str(reason).casefold()) and any(
            other.strip().casefold() in said for other in errors if other.strip()
        )
        call.expect(
            not borrowed, f"the reason why {city} failed", "keep each error with its city", f"{city}: {show(reason)}"
        )


@check(gate=True, weight=0, visible=True)
def test_two_cities(server, wttr):
    """Oslo and Mumbai both have their weather."""
    places = {"Oslo": wttr.places["oslo"], "mumbai": wttr.places["mumbai"]}
    advice = tagged(
        "gathers_after_the_client_has_closed",
        "write await asyncio.gather(*jobs), and keep it inside the `async with` block, whose end closes the client",
    )
    expect_comparison(server.call("compare_weather", cities=list(places)), places, next_step=advice)
