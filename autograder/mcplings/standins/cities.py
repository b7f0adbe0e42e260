"""The world's larger cities, with weather that is made up from their latitude and is the same on every run."""

import functools
import unicodedata
from pathlib import Path
from random import Random

from mcplings.standins._places import CONDITIONS, PLACES, Place

Row = list[str]


def find_city(name: str) -> Place | None:
    """Case and accents make no difference. Of several cities with one name it is the largest, or the one in the
    country that follows a comma."""
    city, _, country = map(_folded, name.partition(","))
    rows = _index().get(city, [])
    row = next((row for row in rows if country in (_folded(row[1]), row[2].lower())), rows[0] if rows else None)
    return _simulated(*row[:4]) if row else None


def is_country(name: str) -> bool:
    """A city state, such as Singapore, counts as a city."""
    return _folded(name) in _countries()


def _simulated(name: str, country: str, code: str, latitude: str) -> Place:
    by_hand = PLACES.get(name.removesuffix(" City").casefold())
    if by_hand and by_hand.country_code == code:
        return by_hand
    rng = Random(f"{name}/{code}")
    celsius = round(29 - max(0, abs(int(latitude)) - 15) * 0.55) + rng.randint(-3, 3)
    sky = rng.choice([each for each in CONDITIONS if ("rain" if celsius < 2 else "snow") not in each])
    humidity = rng.randint(75, 95) if "rain" in sky else rng.randint(40, 80)
    return Place(name, country, celsius, celsius + rng.randint(-3, 1), humidity, rng.randint(4, 25), sky, code)


@functools.cache
def _rows() -> list[Row]:
    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines[1:]]


@functools.cache
def _index() -> dict[str, list[Row]]:
    """A city's own name comes before another's nickname."""
    index: dict[str, list[Row]] = {}
    names = [(row[0], row) for row in _rows()] + [(name, row) for row in _rows() for name in row[4:]]
    for name, row in names:
        index.setdefault(_folded(name), []).append(row)
    return index


@functools.cache
def _countries() -> set[str]:
    states = {row[1] for row in _rows() if row[0] == row[1]}
    return set(map(_folded, {row[1] for row in _rows()} - states | {"United States of America", "USA", "US", "UK"}))


def _folded(name: str) -> str:
    if not name.isascii():
        name = "".join(char for char in unicodedata.normalize("NFKD", name) if not unicodedata.combining(char))
    return " ".join(name.casefold().split())
