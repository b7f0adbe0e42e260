"""Checks that search: `for_all` tries boundaries and generated cases, and reports the smallest one that fails.

Hypothesis does not fit here. It mixes constants from whichever local modules are loaded into its cases, with no public
way to stop that, so one seed would give different verdicts in two workers.
"""

import functools
import inspect
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from random import Random
from typing import Any

import pytest

from mcplings.base.text import shorten
from mcplings.checking.answer import Answer
from mcplings.checking.choices import Choices, Generator, Record, TooManyChoices, simpler, size
from mcplings.checking.failure import Failure, joined
from mcplings.standins import Services

Case = dict[str, Any]
Check = Callable[..., None]

DRAWS_PER_CASE = 10
"""A generator may have fewer values than there are cases, and none is tried twice."""
SHRINKS_PER_CASE = 6
MAX_SHRINKS = 120
SLOW_KINDS = ("busy", "idle", "flood")
"""Each further failure of these kinds would take a whole limit."""


def for_all(*, always: Iterable[Any] = (), cases: int = 10, **generators: Generator[Any]) -> Callable[[Check], Check]:
    """Run a check on each of `always`, and then on `cases` generated cases. Its other parameters are fixtures.

    With several generators, an item of `always` is a tuple in their order. In place of a value it may have a
    generator, or `...` for the parameter's own."""
    rows = [(row,) if len(generators) == 1 else row for row in always]
    boundaries = [
        {name: _generator(value, generators[name]) for name, value in zip(generators, row, strict=True)} for row in rows
    ]

    def decorate(function: Check) -> Check:
        own = inspect.signature(function).parameters
        if unknown := generators.keys() - own.keys():
            raise TypeError(f"{function.__name__} has no parameter {min(unknown)}, which for_all generates")
        fixtures = [name for name in own if name not in generators]

        @functools.wraps(function)
        def searching(**given: Any) -> None:
            request = given["request"]
            check = functools.partial(function, **{name: given[name] for name in fixtures})
            search = Search(check, given["answer"], given["services"], min(SHRINKS_PER_CASE * cases, MAX_SHRINKS))
            search.run(boundaries, generators, cases, Random(f"{request.config.option.seed}/{request.node.name}/cases"))

        names = dict.fromkeys([*fixtures, "request", "answer", "services"])
        parameters = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in names]
        searching.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return searching

    return decorate


def _generator(value: Any, own: Generator[Any]) -> Generator[Any]:
    if inspect.isfunction(value) or isinstance(value, functools.partial):
        return value
    return own if value is ... else lambda rng: value


@dataclass(frozen=True)
class Found:
    error: BaseException
    is_last: bool
    """Another case would be slow, or would meet a program that this one has ended."""

    @property
    def fault(self) -> object:
        """Two cases show the same fault if the same lines raise the same kind of failure, with the same tags."""
        lines = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(self.error.__traceback__)]
        return lines, getattr(self.error, "kind", ""), getattr(self.error, "tags", ())


class Search:
    def __init__(self, check: Check, answer: Answer, services: Services, shrinks: int) -> None:
        self._check = check
        self._answer = answer
        self._services = services
        self._shrinks = shrinks
        self._tried: set[str] = set()

    def run(self, boundaries: list[Case], generators: Case, cases: int, rng: Random) -> None:
        for boundary in boundaries:
            self._try_one(boundary, rng)
        enough = len(self._tried) + cases
        for _ in range(cases * DRAWS_PER_CASE):
            if len(self._tried) < enough:
                self._try_one(generators, rng)

    def _try_one(self, generators: Case, rng: Random) -> None:
        case, record = _draw(generators, rng)
        if self._is_new(case) and (found := self._attempt(case)):
            raise self._shrink(generators, record, found).error

    def _is_new(self, case: Case) -> bool:
        before = len(self._tried)
        self._tried.add(repr(case))
        return len(self._tried) > before

    def _attempt(self, case: Case) -> Found | None:
        for service in self._services.all.values():
            service.forget_requests()
        running = self._answer.running
        try:
            with self._answer.stopping_new():
                self._check(**case)
        except (AssertionError, pytest.fail.Exception) as error:
            ended = not all(process.alive for process in running)
            return Found(error, ended or getattr(error, "kind", "") in SLOW_KINDS)
        return None

    def _shrink(self, generators: Case, record: Record, found: Found) -> Found:
        """Gives a failure that was really seen, so an answer that keeps state cannot make it untrue."""
        steps, left = simpler(record), self._shrinks
        # The verdict is settled. A smaller case that trips the check itself must not take it away.
        with suppress(Exception, pytest.skip.Exception):
            while left and not found.is_last and (step := next(steps, None)) is not None:
                try:
                    case, made = _draw(generators, step)
                except TooManyChoices:
                    continue
                if size(made) >= size(record) or not self._is_new(case):
                    continue
                left -= 1
                again = self._attempt(case)
                if again and again.fault == found.fault:
                    record, found, steps = made, again, simpler(made)
                elif again and again.is_last:
                    break
        return found


def _draw(generators: Case, source: Random | Record) -> tuple[Case, Record]:
    """Each parameter has a record of its own, so that shrinking one leaves the others as they are."""
    choices = Choices(source)
    case = {name: choices.several(generator, 1, 1)[0] for name, generator in generators.items()}
    return case, tuple(choices.made)


@contextmanager
def history() -> Iterator[list[str]]:
    """For a sequence of events. Append each once it is over, and a failure's Sent begins with them."""
    events: list[str] = []
    try:
        yield events
    except Failure as failure:
        if events:
            earlier = [f"({number}) {shorten(event, 120)}" for number, event in enumerate(events, 1)]
            failure.sent = joined(*earlier, "and then", failure.sent, separator=" ")
        raise
