"""The simulated world that the weather stand-ins report on."""

import string
from dataclasses import dataclass
from random import Random

# description: wttr.in's weather code and symbol
CONDITIONS = {
    "Sunny": (113, "☀️"),
    "Partly cloudy": (116, "⛅️"),
    "Overcast": (122, "☁️"),
    "Mist": (143, "🌫"),
    "Light rain": (296, "🌦"),
    "Heavy rain": (308, "🌧"),
    "Light snow": (326, "🌨"),
}


def fahrenheit(celsius: int) -> int:
    return round(celsius * 9 / 5 + 32)


def coined(rng: Random, letters: int = 9) -> str:
    """A word that no answer can have memorised."""
    return "".join(rng.choices(string.ascii_lowercase, k=letters))


@dataclass(frozen=True)
class Place:
    name: str
    country: str
    temp_c: int
    feels_like_c: int
    humidity: int
    wind_kmph: int
    condition: str
    country_code: str = "ZZ"
    area: str = ""
    """Where wttr.in, which looks a place up by its coordinates, finds it, if that has another name."""

    @property
    def temp_f(self) -> int:
        return fahrenheit(self.temp_c)

    def hourly_c(self, day: int) -> list[int]:
        """Temperatures at 0:00, 3:00 ... 21:00, `day` days from today."""
        drift = Random(f"{self.name}/{self.temp_c}/{day}").randint(-3, 3) if day else 0
        return [self.temp_c + drift + swing for swing in (-4, -5, -4, -1, 2, 3, 1, -2)]

    @classmethod
    def invented(cls, rng: Random) -> "Place":
        """A place whose numbers all differ, so that a mixed-up field shows."""
        temp, wind = rng.randint(-19, 9), rng.randint(14, 17) * 4
        return cls(
            name=coined(rng).title(),
            country=coined(rng, 6).title() + "ia",
            temp_c=temp,
            feels_like_c=temp - rng.randint(2, 7),
            humidity=rng.randint(70, 99),
            wind_kmph=wind,
            condition=rng.choice(list(CONDITIONS)),
        )


PLACES = {
    place.name.casefold(): place
    for place in (
        Place("Mumbai", "India", 28, 31, 70, 15, "Partly cloudy", "IN"),
        Place("Delhi", "India", 22, 22, 48, 7, "Mist", "IN"),
        Place("Oslo", "Norway", -3, -8, 86, 13, "Light snow", "NO"),
        Place("London", "United Kingdom", 11, 9, 82, 19, "Light rain", "GB"),
        Place("Paris", "France", 13, 12, 71, 11, "Overcast", "FR"),
        Place("Berlin", "Germany", 8, 5, 76, 17, "Overcast", "DE"),
        Place("Zürich", "Switzerland", 7, 6, 79, 6, "Mist", "CH"),
        Place("Cairo", "Egypt", 27, 26, 31, 14, "Sunny", "EG"),
        Place("Lagos", "Nigeria", 30, 35, 78, 12, "Partly cloudy", "NG"),
        Place("Nairobi", "Kenya", 21, 21, 58, 16, "Partly cloudy", "KE"),
        Place("Tokyo", "Japan", 16, 15, 55, 10, "Sunny", "JP", area="Takehiracho"),
        Place("Beijing", "China", 5, 2, 34, 18, "Sunny", "CN"),
        Place("Hanoi", "Vietnam", 24, 26, 84, 8, "Light rain", "VN"),
        Place("Singapore", "Singapore", 29, 34, 83, 9, "Heavy rain", "SG"),
        Place("Sydney", "Australia", 23, 24, 62, 22, "Sunny", "AU"),
        Place("New York", "United States of America", 9, 6, 57, 21, "Partly cloudy", "US"),
        Place("San Francisco", "United States of America", 14, 13, 80, 20, "Mist", "US"),
        Place("Lima", "Peru", 20, 20, 77, 13, "Overcast", "PE"),
        Place("São Paulo", "Brazil", 25, 27, 69, 9, "Heavy rain", "BR"),
    )
}
