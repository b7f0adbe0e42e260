"""Runs a check beside the others, so that the time that it spends waiting is not added to the verdict's."""

import inspect
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from types import SimpleNamespace
from typing import Any

import pytest

from mcplings.checking.answer import Answer
from mcplings.standins import Services

Prepare = Callable[[ExitStack, int], tuple[Answer, Services]]
"""Makes an answer and stand-ins that no other check has. The number is the check's place in the run."""

FIXTURES = pytest.StashKey[list[str]]()


def withhold_fixtures(item: pytest.Function, keep: list[str]) -> None:
    """From pytest. They are made where the check runs."""
    item.stash[FIXTURES], item.fixturenames = item.fixturenames, keep


class Background:
    """The background checks of one file. Each has fixtures of its own, so it cannot matter when it runs."""

    def __init__(
        self, items: list[pytest.Function], answer: Answer, prepare: Prepare, fixtures: Mapping[str, Any]
    ) -> None:
        """`answer` is that of the other checks. `fixtures` are those that every check has, by name."""
        self._items, self._answer, self._prepare, self._fixtures = items, answer, prepare, fixtures
        self._stack = ExitStack()
        self._threads = self._stack.enter_context(ThreadPoolExecutor(len(items) or 1))
        self._started: dict[pytest.Function, tuple[Answer, Future[None]]] = {}

    def start_all(self) -> None:
        for item in self._items:
            self._start(item)

    def finish(self, item: pytest.Function) -> None:
        """Raises what the check raised."""
        answer, outcome = self._start(item)
        item.funcargs["answer"] = answer
        outcome.result()
        self._answer.take_noise(answer)

    def close(self) -> None:
        """One that still runs has been skipped. Without its programs, it soon ends."""
        for answer, outcome in self._started.values():
            while not outcome.done():
                for process in answer.running:
                    process.stop()
                wait([outcome], timeout=0.005)
        self._stack.close()

    def _start(self, item: pytest.Function) -> tuple[Answer, Future[None]]:
        if item not in self._started:
            answer, services = self._prepare(self._stack, item.session.items.index(item) + 1)
            self._started[item] = answer, self._threads.submit(_run, item, answer, services, self._fixtures)
        return self._started[item]


def _run(item: pytest.Function, answer: Answer, services: Services, defaults: Mapping[str, Any]) -> None:
    values: dict[str, Any] = {
        **services.all,
        "answer": answer,
        "services": services,
        "pytestconfig": item.config,
        "request": SimpleNamespace(node=item, config=item.config),
        **(item.callspec.params if hasattr(item, "callspec") else {}),
    }
    own = {name: each for name, each in vars(item.module).items() if hasattr(each, "__wrapped__")}

    def call(function: Callable[..., Any]) -> Any:
        return function(**{name: value_of(name) for name in inspect.signature(function).parameters})

    def value_of(name: str) -> Any:
        if name in own or name not in values:
            if not (definition := own.pop(name, None) or defaults.get(name)):
                raise TypeError(f"a background check can use mcplings's fixtures and its own file's, and not {name}")
            values[name] = call(fixture := inspect.unwrap(definition))
            if inspect.isgeneratorfunction(fixture):
                teardown.callback(next, values[name], None)
                values[name] = next(values[name])
        return values[name]

    with ExitStack() as teardown:
        try:
            for name in item.stash[FIXTURES]:
                if name in own:  # Those with autouse are among them.
                    value_of(name)
            call(item.function)
            answer.close_servers()
        finally:
            for process in answer.running:
                process.release()
