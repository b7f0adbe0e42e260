"""weather: the checks that students get."""

from mcplings.checking import check, common, show, tagged

WHERE = {
    "location": 'join ["areaName"][0]["value"] and ["country"][0]["value"] of report["nearest_area"][0]',
    "temperature": 'use "temp_C" and "temp_F" of report["current_condition"][0]',
    "condition": 'use ["weatherDesc"][0]["value"] of report["current_condition"][0]',
    "humidity": 'use "humidity", and add the % sign',
    "wind": 'use "windspeedKmph", and add " km/h"',
    "feels_like": tagged("feels_like_is_the_temperature", 'use "FeelsLikeC", and add °C'),
}

test_starts = common.starts
test_has_tool = common.has_tool("get_weather", "city")


def expect_weather(call, place, asked=None):
    advice = tagged(
        "takes_a_key_from_a_list",
        'ask for ?format=j1; "current_condition" and "nearest_area" are lists, so take [0] before a key',
    )
    weather = call.expect_object(*WHERE, next_step=advice)
    wanted = {
        "location": f"{place.name}, {place.country}",
        "temperature": f"{place.temp_c}°C / {place.temp_f}°F",
        "condition": place.condition,
        "humidity": f"{place.humidity}%",
        "wind": f"{place.wind_kmph} km/h",
        "feels_like": f"{place.feels_like_c}°C",
    }
    if asked and all(name in str(weather["location"]) for name in (asked, place.name, place.country)):
        del wanted["location"]  # It names the city that was asked for as well, as the finished server does.
    for key, value in wanted.items():
        received = f"{key}: {show(weather[key])}"
        call.expect(str(weather[key]).strip() == value, f"{key}: {show(value)}", WHERE[key], received)


@check(gate=True, weight=0, visible=True)
def test_mumbai(server, wttr):
    """The weather in Mumbai has its six fields."""
    expect_weather(server.call("get_weather", city="Mumbai"), wttr.places["mumbai"])
