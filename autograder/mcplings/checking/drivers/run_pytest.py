"""Runs the tests in the folder `project`, once for each set of variables, and prints what came of them."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import anyio.pytest_plugin
import pytest

MARK = "tests: "
OPTIONS = [
    *("-x", "-qq", "--tb=line", "--no-header", "--no-summary", "--rootdir=.", "--confcutdir=."),
    *("--disable-plugin-autoload", "-o", "anyio_mode=auto", "-p", "no:faulthandler"),
    *("-p", "no:doctest", "-p", "no:junitxml", "-p", "no:pastebin", "-p", "no:unraisableexception"),
]


class Reporter:
    def __init__(self, out: int) -> None:
        self.out = out
        self.passed = 0
        self.failure: dict[str, Any] = {}

    def say(self, **news: Any) -> None:
        os.write(self.out, f"\n{MARK}{json.dumps(news)}\n".encode())

    @pytest.fixture(scope="session")
    def anyio_backend(self) -> str:
        return "asyncio"

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.say(running=nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.passed += report.passed and report.when == "call"
        if report.failed:  # With no exception, as when a test that is expected to fail passes.
            self.failure = {"test": report.nodeid, "error": report.longreprtext[-600:]}

    def pytest_exception_interact(self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        assert call.excinfo
        error = call.excinfo.value
        error = error.__cause__ or error if isinstance(node, pytest.Collector) else error
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        own = [
            each.lineno + 1 for each in pytest.ExceptionInfo.from_exception(error).traceback if each.path == node.path
        ]
        line = own[-1] if own else error.lineno if isinstance(error, SyntaxError) else None
        self.failure = {"test": node.nodeid, "error": f"{type(error).__name__}: {error}"[:600], "line": line}


def forget_modules(project: Path, names: set[str]) -> None:
    """So that the next run starts from nothing, as a new process would."""
    for name in names:
        space = getattr(sys.modules[name], "__dict__", {})
        if (file := space.get("__file__")) and Path(file).is_relative_to(project):
            del sys.modules[name]


def main(runs: list[dict[str, str]], arguments: list[str]) -> None:
    project, out = Path(__file__).with_name("project"), os.dup(1)
    os.chdir(project)
    sys.path[1:1] = [str(project), str(project / "src")]  # As if it were installed.
    for variables in runs:
        os.environ.update(variables)
        reporter, before = Reporter(out), set(sys.modules)
        status = pytest.main([*OPTIONS, *arguments], plugins=[anyio.pytest_plugin, reporter])
        forget_modules(project, set(sys.modules) - before)
        reporter.say(status=int(status), passed=reporter.passed, **reporter.failure)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]), sys.argv[2:])
