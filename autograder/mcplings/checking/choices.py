"""Random choices that are written down, so that a failing case can be made again from simpler ones.

A generator is any function of a `Random`. It shrinks with no code of its own: toward the first item of a `choice`,
toward 0 in a `randint`, and toward fewer items in `several`.
"""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")
Generator = Callable[[Random], T]
Record = tuple[Any, ...]
"""Each item is the number that one choice gave or, for `several`, a tuple with a Record for each of its items."""

MAX_CHOICES = 10_000
FLOAT_STEPS = 2**53


class TooManyChoices(Exception):
    """A generator that draws until it is content may never be, once every choice is the simplest."""


class Choices(Random):
    """Takes its choices from a Random, or repeats a Record. Where the record does not fit, it chooses the simplest."""

    def __init__(self, source: Random | Record) -> None:
        self._source = source if isinstance(source, Random) else None
        self._repeated = iter(() if isinstance(source, Random) else source)
        self.made: list[Any] = []
        self.gauss_next = None

    def _below(self, count: int) -> int:
        if count < 1:
            raise ValueError("there is nothing to choose from")
        if len(self.made) > MAX_CHOICES:
            raise TooManyChoices
        if self._source is None:
            earlier = next(self._repeated, 0)
            number = earlier if isinstance(earlier, int) and earlier < count else 0
        else:
            number = 0
            for _ in range(count.bit_length() // 53 + 1):  # Only random() is the same in every version of Python.
                number = number * FLOAT_STEPS + int(self._source.random() * FLOAT_STEPS)
            number %= count
        self.made.append(number)
        return number

    def random(self) -> float:
        return self._below(FLOAT_STEPS) / FLOAT_STEPS

    def getrandbits(self, k: int, /) -> int:
        return self._below(2**k)

    def choice(self, seq: Any) -> Any:
        return seq[self._below(len(seq))]

    def randint(self, a: int, b: int) -> int:
        number, simplest = self._below(b - a + 1), min(max(a, 0), b)
        return simplest + number if simplest + number <= b else b - number

    def several(self, item: Generator[T], least: int, most: int) -> list[T]:
        if self._source is None:
            earlier = next(self._repeated, ())
            records = earlier[:most] if isinstance(earlier, tuple) else ()
            parts = [Choices(record) for record in records + ((),) * (least - len(records))]
        else:
            parts = [Choices(self._source) for _ in range(Choices(self._source).randint(least, most))]
        items = [item(part) for part in parts]
        self.made.append(tuple(tuple(part.made) for part in parts))
        return items

    def every(self, values: Sequence[T]) -> list[T]:
        if (source := self._source) is None:
            return self.several(lambda rng: rng.choice(values), 0, len(values))
        order = sorted(range(len(values)), key=lambda _: source.random())
        self.made.append(tuple((index,) for index in order))
        return [values[index] for index in order]


def several(rng: Random, item: Generator[T], least: int = 0, most: int = 5) -> list[T]:
    """A list from which shrinking can drop any item. They are made in order, so one may depend on those before."""
    return (rng if isinstance(rng, Choices) else Choices(rng)).several(item, least, most)


def every(rng: Random, values: Sequence[T]) -> list[T]:
    """All the values, in any order, so that one case tries them all. Shrinking can drop any."""
    return (rng if isinstance(rng, Choices) else Choices(rng)).every(values)


def lists_of(item: Generator[T], least: int = 0, most: int = 5) -> Generator[list[T]]:
    return lambda rng: several(rng, item, least, most)


def one_of(*values: T) -> Generator[T]:
    """Put the simplest first."""
    return lambda rng: rng.choice(values)


def size(record: Record) -> tuple[int, list[int]]:
    """Fewer choices are simpler, and then smaller ones."""
    numbers = list(_numbers(record))
    return len(numbers), numbers


def _numbers(record: Record) -> Iterator[int]:
    for entry in record:
        if isinstance(entry, int):
            yield entry
        else:
            for item in entry:
                yield 0
                yield from _numbers(item)


def simpler(record: Record) -> Iterator[Record]:
    """The records that are one step from this one, the boldest steps first."""
    for step in (_fewer, _zero, _lower):
        yield from _anywhere(record, step)


def _anywhere(record: Record, step: Callable[[Any], list[Any]]) -> Iterator[Record]:
    for place, entry in enumerate(record):
        for changed in step(entry):
            yield _with(record, place, changed)
        for index, item in enumerate(entry if isinstance(entry, tuple) else ()):
            for changed in _anywhere(item, step):
                yield _with(record, place, _with(entry, index, changed))


def _with(items: Record, place: int, item: object) -> Record:
    return (*items[:place], item, *items[place + 1 :])


def _fewer(entry: Any) -> list[Any]:
    if isinstance(entry, int) or not entry:
        return []
    half = len(entry) // 2
    return [(), entry[:half], entry[half:], *(entry[:gap] + entry[gap + 1 :] for gap in range(len(entry)))]


def _zero(entry: Any) -> list[Any]:
    return [0] if isinstance(entry, int) and entry else []


def _lower(entry: Any) -> list[Any]:
    if not isinstance(entry, int) or entry < 2:
        return []
    return [1, *(entry - (entry >> shift) for shift in (1, 2, 4) if entry >> shift), entry - 1]
