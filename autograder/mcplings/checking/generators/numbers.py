"""Numbers of every size and sign, and those at the ends of a range."""

from random import Random

NOT_INTEGERS: tuple[object, ...] = ("10", 1.5, True, None, [1], {})
"""For a strict schema. Pydantic takes "10" and true for integers."""


def whole(rng: Random, digits: int = 9) -> int:
    """As often short as long, and as often negative as not."""
    end = 10 ** rng.randint(1, digits)
    return rng.randint(-end, end)


def fraction(rng: Random, digits: int = 4, places: int = 6) -> float:
    """Never whole."""
    scale: int = 10 ** rng.randint(1, places)
    return (whole(rng, digits) * scale + rng.randint(1, scale - 1)) / scale


def number(rng: Random) -> float:
    return fraction(rng) if rng.choice([False, True]) else whole(rng)


def edges(least: float, most: float, step: float = 1) -> list[float]:
    """For `always`: both ends of a range, and a step outside each."""
    return [least, most, least - step, most + step]


def around(rng: Random, least: int, most: int) -> int:
    """Inside the range half of the time, and otherwise below or above it."""
    beyond = abs(whole(rng, 3)) + 1
    inside = rng.randint(least, most)
    return rng.choice([inside, inside, most + beyond, least - beyond])
