"""The pytest plugin that runs checks: the options, and the rule that one fault makes one failure."""

from collections.abc import Generator, Iterator
from itertools import zip_longest

import pytest

from mcplings.checking.rules import rules
from mcplings.course.check_files import CHECKS, VISIBLE, upgrade_checks

pytest_plugins = ["mcplings.checking.fixtures"]

BLOCKED = pytest.StashKey[bool]()
"""Set on a check that is skipped because an earlier one did not pass."""
NOT_PASSED = pytest.StashKey[list[pytest.Item]]()
PLACE = pytest.StashKey[int]()
"""A check's place as it was written, which is its place in the report."""


def title(item: pytest.Item) -> str:
    """A check's line in the report: the first line of its docstring, with its parameters filled in."""
    text = (getattr(item, "function", item).__doc__ or item.name).strip().splitlines()[0].removesuffix(".")
    callspec = getattr(item, "callspec", None)
    return text.format(**callspec.params) if callspec else text


def function_name(item: pytest.Item) -> str:
    return item.name.partition("[")[0]


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("mcplings")
    group.addoption("--answer", help="the .py or .ipynb to grade (default: the workspace's answer)")
    group.addoption("--seed", type=int, help="the seed of the hidden inputs (default: a new one)")
    group.addoption("--visible", action="store_true", help="run only the visible checks")
    group.addoption("--only", metavar="CHECK", help="run only this check, and those that it waits for")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "check(gate, needs, weight, visible, background): how a check counts and runs")
    config.stash[NOT_PASSED] = []
    if config.rootpath.parts[-2:] == CHECKS.parts:
        upgrade_checks(config.rootpath)


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if config.option.visible:
        items[:] = [item for item in items if rules(item).visible]
    if config.option.only in map(function_name, items):
        items[:] = _leading_to(config.option.only, items)
    for place, item in enumerate(items):
        item.stash[PLACE] = place
    items[:] = _background_late(items)


def _leading_to(name: str, items: list[pytest.Item]) -> list[pytest.Item]:
    """A check, the gates before it, and all that these need."""
    wanted, kept = {name}, list[pytest.Item]()
    for item in reversed(items):
        if function_name(item) in wanted or (kept and rules(item).gate):
            wanted.update(_needs(item))
            kept.append(item)
    return kept[::-1]


def _background_late(items: list[pytest.Item]) -> Iterator[pytest.Item]:
    """A background check is waited for only before a gate, a check that needs it, or the last check of its file."""
    put_off: list[pytest.Item] = []
    for item, following in zip_longest(items, items[1:]):
        own, is_last = rules(item), following is None or following.path != item.path
        if own.background and not own.gate and not is_last:
            put_off.append(item)
            continue
        if own.gate or is_last or any(function_name(each) in _needs(item) for each in put_off):
            yield from put_off
            put_off = []
        yield item


def _needs(item: pytest.Item) -> tuple[str, ...]:
    needs = rules(item).needs
    return (needs,) if isinstance(needs, str) else needs


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    needs = _needs(item)
    if item.path.parent.name != VISIBLE:  # On its own, a visible check may name a hidden one.
        for name in needs:
            getattr(item.module, name)  # type: ignore[attr-defined]  # A misspelt name is a fault of the check's.
    for earlier in item.config.stash[NOT_PASSED]:
        # By name, so that a gate also holds back the same exercise's private checks.
        if earlier.path.name == item.path.name and (rules(earlier).gate or function_name(earlier) in needs):
            item.stash[BLOCKED] = True
            pytest.skip(f"waits for: {title(earlier)}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed or BLOCKED in item.stash:
        item.config.stash[NOT_PASSED].append(item)
    return report
