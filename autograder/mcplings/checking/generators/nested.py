"""JSON values: the same one written in another order, one that differs in a single place, and one that holds a leaf."""

from random import Random
from typing import Any

from mcplings.checking.choices import Generator, several
from mcplings.checking.generators import numbers, texts

FALSY: tuple[Any, ...] = (None, False, 0, "", [], {})


def scalar(rng: Random) -> Any:
    kinds: list[Generator[Any]] = [numbers.whole, texts.word, texts.awkward, numbers.fraction]
    return rng.choice([*kinds, lambda rng: rng.choice([None, False, True, 0, ""])])(rng)


def value(rng: Random, leaf: Generator[Any] = scalar, depth: int = 3) -> Any:
    kind = rng.choice(["leaf", "object", "list"]) if depth else "leaf"
    if kind == "list":
        return several(rng, lambda rng: value(rng, leaf, depth - 1), 0, 3)
    return an_object(rng, leaf, depth, least=0) if kind == "object" else leaf(rng)


def an_object(rng: Random, leaf: Generator[Any] = scalar, depth: int = 3, least: int = 1) -> dict[str, Any]:
    return dict(several(rng, lambda rng: (texts.word(rng), value(rng, leaf, depth - 1)), least, max(3, least)))


def holding(rng: Random, leaf: Any, least: int = 1, most: int = 4) -> Any:
    """The leaf, that many levels down in objects and lists. Each level holds something else too."""
    for kind, other in several(rng, lambda rng: (rng.choice(["object", "list"]), numbers.whole(rng)), least, most):
        leaf = {"id": other, "value": leaf} if kind == "object" else [other, leaf]
    return leaf


def reordered(data: Any) -> Any:
    """An equal value, with the keys of every object at every depth in the opposite order."""
    if isinstance(data, dict):
        return {key: reordered(data[key]) for key in reversed(data)}
    return [reordered(item) for item in data] if isinstance(data, list) else data


def changed(rng: Random, data: Any) -> Any:
    """A value that differs in one place: a leaf, a leaf's type, or the order of a list."""
    if isinstance(data, dict) and data:
        key = rng.choice(list(data))
        return data | {key: changed(rng, data[key])}
    if isinstance(data, list) and data:
        if data != data[::-1] and rng.choice([False, True]):
            return data[::-1]
        place = rng.randint(0, len(data) - 1)
        return [*data[:place], changed(rng, data[place]), *data[place + 1 :]]
    if isinstance(data, str):
        return rng.choice([other for other in (data + "x", data + " ", data.swapcase()) if other != data])
    if isinstance(data, bool):
        return not data
    return rng.choice([data + 1, str(data)]) if isinstance(data, int | float) else "x"


def mapped(data: Any, change: Any) -> Any:
    """With `change` applied to every string among its values."""
    if isinstance(data, dict):
        return {key: mapped(item, change) for key, item in data.items()}
    if isinstance(data, list):
        return [mapped(item, change) for item in data]
    return change(data) if isinstance(data, str) else data
