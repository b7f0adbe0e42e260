"""Runs one exercise's checks under pytest, and writes down what happened to each."""

import importlib
import os
import sys
import traceback
from collections.abc import Generator, Iterator
from contextlib import chdir, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from mcplings.base.errors import GraderFault, McplingsError
from mcplings.base.text import shorten
from mcplings.checking import fixtures, plugin
from mcplings.checking.failure import Failure, tagged
from mcplings.checking.lookalikes import lookalike
from mcplings.checking.replay import MadeCall, Replay, Replayed
from mcplings.checking.rules import rules
from mcplings.course.check_files import VISIBLE
from mcplings.runner.launcher import Launcher
from mcplings.verdict.report import CheckResult, Kind, Status

# Each costs time in every run, and the checks use none of them.
UNUSED_PLUGINS = (
    *("cacheprovider", "capture", "doctest", "faulthandler", "junitxml", "legacypath", "logging", "pastebin"),
    *("setuponly", "setupplan", "stepwise", "subtests", "threadexception", "unittest", "unraisableexception"),
    *("debugging", "recwarn", "reports", "terminal", "warnings"),
)


class Recorder:
    def __init__(self, source: str, launcher: Launcher, replay: Replay | None = None) -> None:
        self.replay = replay
        self.replayed: dict[str, Any] = {}
        self.source = source
        self.launcher = launcher
        self._results: list[tuple[int, CheckResult]] = []
        self.fault: McplingsError | None = None
        self.not_run: list[str] = []
        """Why each check that has a weight could not run here. A run with --only has no score, so none counts."""
        self._home = Path.cwd()

    @property
    def results(self) -> list[CheckResult]:
        return [result for _, result in sorted(self._results, key=lambda each: each[0])]

    def pytest_configure(self, config: pytest.Config) -> None:
        config.option.tbstyle, config.option.verbose = "no", 0  # The terminal plugin's options, which pytest reads.
        config.stash[fixtures.SOURCE] = self.source
        config.stash[fixtures.LAUNCHER] = self.launcher
        config.stash[fixtures.REPLAY] = self.replay

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self) -> bool:
        """Pytest never asks about the files that it was given. Left to itself, it would look at every lesson's."""
        return True

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.fault = GraderFault(f"the checks cannot be loaded: {report.longreprtext.splitlines()[-1]}")

    def pytest_collection_finish(self) -> None:
        os.chdir(self._home)  # Whatever a check writes must not land among the checks.

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        error = call.excinfo.value if call.excinfo else None
        answer = getattr(item, "funcargs", {}).get("answer")
        if isinstance(error, OSError) and answer and not os.access(answer.workspace, os.R_OK | os.W_OK | os.X_OK):
            error = Failure(
                received="the program removed or locked the folder that it was given to work in",
                expected="it changes only the files that it is asked to",
                next_step="look for a delete, a rename or a chmod that reaches too far",
            )
        if isinstance(error, Replayed):
            self.replayed, item.session.shouldstop = error.outcome, "the call has been made again"
        elif plugin.BLOCKED in item.stash and error:
            self.record(item, "skipped", "blocked", {"Waits": str(error)})
        elif isinstance(error, pytest.skip.Exception):
            self.not_run += [str(error)] if rules(item).weight and not item.config.option.only else []
            self.record(item, "skipped", "unavailable", {"Skipped": str(error)})
        elif failure := _as_failure(error, item):
            if found := lookalike(self.source, failure.received, failure.expected):
                failure.next_step, failure.line = tagged("lookalike", found[0]), found[1]
            self.record(item, "failed", failure.kind, failure.parts(), failure)
        elif error is not None:
            cause = f"{item.name} raised {type(error).__name__}: {shorten(str(error), 300)}"
            self.fault = self.fault or (error if isinstance(error, McplingsError) else GraderFault(cause))
            item.session.shouldstop = "a fault in a check"
        elif call.when == "call":
            self.record(item, "passed", "", {})
        return (yield)

    def record(
        self, item: pytest.Item, status: Status, kind: Kind, parts: dict[str, str], failure: Failure | None = None
    ) -> None:
        own = rules(item)
        line, tags = (failure.line, list(failure.tags)) if failure else (None, [])
        lines = self.source.split("\n")
        line = line if line and 0 < line <= len(lines) else None
        text = shorten(lines[line - 1].strip(), 200) if line else ""
        weight = 0 if kind == "unavailable" else own.weight  # It neither earns nor costs anything.
        title = plugin.title(item)
        result = CheckResult(item.name, title, status, not own.visible, weight, parts, line, text, kind, tags)
        if failure:
            result = replace(
                result, printed=shorten(failure.printed), replay=vars(failure.call) if failure.call else {}
            )
        self._results.append((item.stash[plugin.PLACE], result))


def _as_failure(error: BaseException | None, item: pytest.Item) -> Failure | None:
    """A check's own `assert` or `pytest.fail` is a failure of the answer. One inside mcplings is our fault."""
    if isinstance(error, Failure):
        return error
    if not isinstance(error, AssertionError | pytest.fail.Exception):
        return None
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    if frame.f_globals.get("__name__", "").startswith("mcplings."):
        return None
    return Failure(received="", expected=str(error) or plugin.title(item), next_step="", kind="assertion")


def run_checks(checks: list[Path], source: str, seed: int, launcher: Launcher, *options: str) -> list[CheckResult]:
    recorder = Recorder(source, launcher)
    status = _run(checks, seed, recorder, *options)
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED) or not recorder.results:
        raise GraderFault(f"pytest ended with {status!r} on {checks[0].name}")
    if recorder.not_run and not any(each.weight or each.status == "failed" for each in recorder.results):
        raise GraderFault(f"no check that carries points can run here: {recorder.not_run[0]}")
    return recorder.results


def load_checks(checks: list[Path], seed: int, launcher: Launcher) -> None:
    """Import them, and run none."""
    _run(checks, seed, Recorder("", launcher), "--collect-only")


def replay_call(
    checks: list[Path], source: str, seed: int, launcher: Launcher, asked: dict[str, Any]
) -> dict[str, Any]:
    """What came of the call. Empty if the run did not reach it."""
    recorder = Recorder(source, launcher, Replay(MadeCall(**asked["failed"]), asked["tool"], asked["arguments"]))
    _run(checks, seed, recorder)
    return recorder.replayed


def _run(checks: list[Path], seed: int, recorder: Recorder, *options: str) -> int:
    if missing := [path for path in checks if not path.is_file()]:
        raise GraderFault(f"there are no checks at {missing[0]}")
    root = checks[0].parent.parent
    # pytest is told of no folder above the root: it reads [, ::, $, % and quotes in a path as syntax of its own.
    arguments = [
        *(os.path.join(os.curdir, path.relative_to(root)) for path in checks),
        *("-c", os.devnull, "--rootdir=.", "--confcutdir=.", "-onorecursedirs="),
        *("--import-mode=importlib", "--assert=plain", "--disable-plugin-autoload"),
        *(f"-pno:{name}" for name in UNUSED_PLUGINS),
        f"--seed={seed}",
        *options,
    ]
    # Given only their names, pytest would first search every installed package for them.
    plugins = [*map(importlib.import_module, plugin.pytest_plugins), plugin, recorder]
    with chdir(root), _importing_from(Path.cwd(), visible_first=checks[0].parent.name == VISIBLE):
        status = pytest.main(arguments, plugins=plugins)
    if recorder.fault:
        raise recorder.fault
    return status


@contextmanager
def _importing_from(root: Path, visible_first: bool) -> Iterator[None]:
    """As `pythonpath` in the checks' pytest.ini."""
    folders, before = [str(root), str(root / VISIBLE)], set(sys.modules)
    sys.path[:0] = reversed(folders) if visible_first else folders
    try:
        yield
    finally:
        _forget_modules_under(root, set(sys.modules) - before)
        for folder in folders:
            sys.path.remove(folder)
            sys.path_importer_cache.pop(folder, None)


def _forget_modules_under(root: Path, names: set[str]) -> None:
    """So that the next run sees an edited check, or another course's check of the same name."""
    places = {name: vars(sys.modules[name]) for name in names if sys.modules[name]}
    places_of = {name: [space.get("__file__"), *space.get("__path__", [])] for name, space in places.items()}
    for name, paths in places_of.items():
        if any(path and Path(path).is_relative_to(root) for path in paths):
            del sys.modules[name]
