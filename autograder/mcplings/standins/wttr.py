"""A stand-in for wttr.in, as its Go server behaves: every leaf is a string, and an unknown place is a 500."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any
from urllib.parse import unquote_plus

from mcplings.standins._places import CONDITIONS, PLACES, Place, coined, fahrenheit
from mcplings.standins.base import Reply, Request, StandIn
from mcplings.standins.cities import find_city

__all__ = ["Place", "Wttr"]

ONE_LINE = {"1": "%c %t\n", "2": "%c 🌡️%t 🌬️%w\n", "3": "%l: %c %t\n", "4": "%l: %c 🌡️%t 🌬️%w\n"}
OVERLOADED = {
    404: "Unknown location; please try ~0.0,0.0",
    429: "Not so fast! Number of queries per minute is limited to 300",
    503: "Sorry, we are running out of queries to the weather service at the moment.",
}
CHANCES = "fog frost hightemp overcast rain remdry snow sunshine thunder windy".split()  # noqa: SIM905


class Wttr(StandIn):
    name = "wttr"
    title = "weather"
    url_variable = "WTTR_URL"
    real_host = "wttr.in"

    def reset(self) -> None:
        super().reset()
        self.places = dict(PLACES)

    def plant(self, rng: Random, asked_as: str | None = None, **facts: Any) -> Place:
        """Invent a place. It is found under `asked_as`, or else under its own name."""
        place = replace(Place.invented(rng), **facts)
        self.places[(asked_as or place.name).casefold()] = place
        return place

    def unknown_city(self, rng: Random) -> str:
        return coined(rng).title() + "town"

    @staticmethod
    def city_of(request: Request) -> str:
        """The place that the service takes a request to be about."""
        parts = request.path.removeprefix("/").removesuffix("/").split("/")
        return unquote_plus(parts[min(1, len(parts) - 1)]).removeprefix("~")

    def respond(self, request: Request) -> Reply:
        city = self.city_of(request).strip().casefold()
        # With no name the real service locates the caller, and it reads two letters as a language.
        city = "berlin" if not city or (len(city) == 2 and city.isascii()) else city
        place = self.places.get(city) or self.places.get(city.partition(",")[0]) or find_city(city)
        if place is None:
            return Reply.text("location not found: location not found", 500)
        layout = request.query.get("format")
        if layout in ("j1", "j2"):
            return Reply.json(_report(place, hourly=layout == "j1"))
        if layout:
            return Reply.text(_one_line(place, ONE_LINE.get(layout, layout)))
        art = _one_line(place, "Weather report: %l\n\n     .--.     %C\n  .-(    ).   %t\n (___.__)__)  %w\n")
        if any(agent in request.headers.get("User-Agent", "") for agent in ("curl", "requests", "httpx")):
            return Reply.text(art)
        return Reply.text(f"<html><body><pre>{art}</pre></body></html>", kind="text/html")

    def error(self, status: int) -> Reply:
        return Reply.text(OVERLOADED.get(status, "weather data source not available"), status)


def _one_line(place: Place, layout: str) -> str:
    code, symbol = CONDITIONS.get(place.condition, CONDITIONS["Overcast"])
    fields = {
        "%c": f"{symbol} ",
        "%C": place.condition,
        "%i": str(code),
        "%t": f"{place.temp_c:+}°C",
        "%f": f"{place.feels_like_c:+}°C",
        "%h": f"{place.humidity}%",
        "%w": f"↗{place.wind_kmph}km/h",
        "%l": place.name,
    }
    for mark, value in fields.items():
        layout = layout.replace(mark, value)
    return layout


def _wrapped(value: str) -> list[dict[str, str]]:
    return [{"value": value}]


def _strings(**fields: object) -> dict[str, Any]:
    return {name: value if isinstance(value, list) else str(value) for name, value in fields.items()}


def _degrees(name: str, celsius: int) -> dict[str, int]:
    return {f"{name}C": celsius, f"{name}F": fahrenheit(celsius)}


def _air(place: Place) -> dict[str, Any]:
    """The fields that the present and each forecast hour have in common."""
    return _strings(
        cloudcover=0 if place.condition == "Sunny" else 75,
        humidity=place.humidity,
        precipInches=0.1 if "rain" in place.condition else 0.0,
        precipMM=2.4 if "rain" in place.condition else 0.0,
        pressure=1014,
        pressureInches=30,
        uvIndex=2,
        visibility=10,
        visibilityMiles=6,
        weatherCode=CONDITIONS.get(place.condition, CONDITIONS["Overcast"])[0],
        weatherDesc=_wrapped(place.condition),
        weatherIconUrl=_wrapped("https://icons.example/weather.png"),
        winddir16Point="SW",
        winddirDegree=225,
        windspeedKmph=place.wind_kmph,
        windspeedMiles=round(place.wind_kmph / 1.609),
    )


def _hour(place: Place, index: int, celsius: int) -> dict[str, Any]:
    felt = celsius + place.feels_like_c - place.temp_c
    return _air(place) | _strings(
        time=index * 300,
        **_degrees("temp", celsius),
        **_degrees("FeelsLike", felt),
        **_degrees("HeatIndex", max(celsius, felt)),
        **_degrees("WindChill", min(celsius, felt)),
        **_degrees("DewPoint", celsius - (100 - place.humidity) // 5),
        **{f"chanceof{what}": 80 if what in place.condition.lower() else 0 for what in CHANCES},
        WindGustKmph=place.wind_kmph + 8,
        WindGustMiles=round((place.wind_kmph + 8) / 1.609),
        diffRad=0.0,
        shortRad=0.0,
    )


def _day(place: Place, now: datetime, day: int, hourly: bool) -> dict[str, Any]:
    hours = place.hourly_c(day)
    sky = _strings(
        sunrise="06:30 AM",
        sunset="06:30 PM",
        moonrise="09:00 PM",
        moonset="08:00 AM",
        moon_phase="Waning Gibbous",
        moon_illumination=85,
    )
    summary = _strings(
        date=(now + timedelta(days=day)).date(),
        **_degrees("mintemp", min(hours)),
        **_degrees("maxtemp", max(hours)),
        **_degrees("avgtemp", round(sum(hours) / len(hours))),
        sunHour=9.0,
        totalSnow_cm=1.5 if "snow" in place.condition else 0.0,
        uvIndex=2,
        astronomy=[sky],
    )
    return summary | ({"hourly": [_hour(place, *hour) for hour in enumerate(hours)]} if hourly else {})


def _report(place: Place, hourly: bool) -> dict[str, Any]:
    now = datetime.now(UTC)
    current = _air(place) | _strings(
        **_degrees("temp_", place.temp_c),
        **_degrees("FeelsLike", place.feels_like_c),
        observation_time=f"{now:%I:%M %p}",
        localObsDateTime=f"{now:%Y-%m-%d %I:%M %p}",
    )
    area = _strings(
        areaName=_wrapped(place.area or place.name),
        region=_wrapped("Simulated"),
        country=_wrapped(place.country),
        weatherUrl=_wrapped("https://weather.example/"),
        latitude="0.000",
        longitude="0.000",
        population=0,
    )
    return {
        "current_condition": [current],
        "nearest_area": [area],
        "request": [{"query": "Lat 0.00 and Lon 0.00", "type": "LatLon"}],
        "weather": [_day(place, now, day, hourly) for day in range(3)],
    }
