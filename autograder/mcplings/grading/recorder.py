"""Runs one exercise's checks under pytest, and writes down what happened to each."""

import importlib
import os
import sys
from collections.abc import Generator
from pathlib import Path

import pytest

from mcplings.base.errors import GraderFault, McplingsError
from mcplings.checking import fixtures, plugin
from mcplings.runner.failure import Failure, shorten
from mcplings.runner.launcher import Launcher
from mcplings.verdict.report import CheckResult, Status

# Each costs time in every run, and the checks use none of them.
UNUSED_PLUGINS = (
    *("cacheprovider", "capture", "doctest", "faulthandler", "junitxml", "legacypath", "logging", "pastebin"),
    *("setuponly", "setupplan", "stepwise", "subtests", "threadexception", "unittest", "unraisableexception"),
    *("debugging", "recwarn", "reports", "terminal", "warnings"),
)


class Recorder:
    def __init__(self, source: str, launcher: Launcher) -> None:
        self.source = source
        self.launcher = launcher
        self.results: list[CheckResult] = []
        self.fault: McplingsError | None = None

    def pytest_configure(self, config: pytest.Config) -> None:
        config.option.tbstyle, config.option.verbose = "no", 0  # The terminal plugin's options, which pytest reads.
        config.stash[fixtures.SOURCE] = self.source
        config.stash[fixtures.LAUNCHER] = self.launcher

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.fault = GraderFault(f"the checks cannot be loaded: {report.longreprtext.splitlines()[-1]}")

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
        if isinstance(error, pytest.skip.Exception):
            blocked = str(error).startswith(plugin.BLOCKED)
            # A check that this machine cannot run neither earns nor costs anything.
            self.record(item, "skipped", {"Waits": str(error)} if blocked else {"Skipped": str(error)}, blocked)
        elif isinstance(error, Failure):
            self.record(item, "failed", error.parts(), line=error.line)
        elif isinstance(error, AssertionError | pytest.fail.Exception):
            self.record(item, "failed", {"Expected": shorten(str(error)) or plugin.title(item)})
        elif error is not None:
            cause = f"{item.name} raised {type(error).__name__}: {shorten(str(error), 300)}"
            self.fault = self.fault or (error if isinstance(error, McplingsError) else GraderFault(cause))
            item.session.shouldstop = "a fault in a check"
        elif call.when == "call":
            self.record(item, "passed", {})
        return (yield)

    def record(
        self, item: pytest.Item, status: Status, parts: dict[str, str], counts: bool = True, line: int | None = None
    ) -> None:
        rules = plugin.rules(item)
        lines = self.source.split("\n")
        line = line if line and 0 < line <= len(lines) else None
        text = shorten(lines[line - 1].strip(), 200) if line else ""
        weight = rules.weight if counts else 0
        self.results.append(
            CheckResult(item.name, plugin.title(item), status, not rules.visible, weight, parts, line, text)
        )


def run_checks(checks: list[Path], source: str, seed: int, visible_only: bool, launcher: Launcher) -> list[CheckResult]:
    root = checks[0].parent.parent
    arguments = [
        *map(str, checks),
        *("-c", os.devnull, f"--rootdir={root}", f"--confcutdir={root}", "-o", f"pythonpath='{root}'"),
        *("--import-mode=importlib", "--assert=plain", "--disable-plugin-autoload"),
        *(f"-pno:{name}" for name in UNUSED_PLUGINS),
        f"--seed={seed}",
        *(["--visible"] if visible_only else []),
    ]
    recorder = Recorder(source, launcher)
    # Given only their names, pytest would first search every installed package for them.
    plugins = [*map(importlib.import_module, plugin.pytest_plugins), plugin, recorder]
    before = set(sys.modules)
    try:
        status = pytest.main(arguments, plugins=plugins)
    finally:
        _forget_modules_under(root, set(sys.modules) - before)
    if recorder.fault:
        raise recorder.fault
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED) or not recorder.results:
        raise GraderFault(f"pytest ended with {status!r} on {checks[0].name}")
    return recorder.results


def _forget_modules_under(root: Path, names: set[str]) -> None:
    """So that the next run sees an edited check, or another course's check of the same name."""
    places = {name: vars(sys.modules[name]) for name in names if sys.modules[name]}
    places_of = {name: [space.get("__file__"), *space.get("__path__", [])] for name, space in places.items()}
    for name, paths in places_of.items():
        if any(path and Path(path).is_relative_to(root) for path in paths):
            del sys.modules[name]
