"""What a check declares about itself."""

from dataclasses import dataclass

import pytest


@dataclass(frozen=True)
class Rules:
    """The arguments of `@check`."""

    gate: bool = False
    """If it does not pass, all later checks are skipped."""
    needs: str | tuple[str, ...] = ()
    """Earlier checks, by function name, without which this one would only repeat their failure."""
    weight: float = 1
    visible: bool = False
    """Whether the test cell in the learner's notebook runs it."""
    background: bool = False
    """It may run beside the others, with fixtures of its own."""


def rules(item: pytest.Item) -> Rules:
    mark = item.get_closest_marker("check")
    return Rules(**mark.kwargs) if mark else Rules()
