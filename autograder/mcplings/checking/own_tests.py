"""Runs the tests that a learner wrote, so that a check can ask which faults they catch."""

import json
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import pytest

from mcplings.base.text import shorten
from mcplings.checking.advice import advice_for
from mcplings.checking.answer import Answer
from mcplings.checking.diagnosis import explain, reached_outside
from mcplings.checking.drivers import driver
from mcplings.checking.drivers.run_pytest import MARK
from mcplings.checking.failure import Failure, tagged
from mcplings.client.protocol import Message, as_object
from mcplings.runner.process import Process


@dataclass(frozen=True)
class PytestRun:
    """It stops at the first test that fails."""

    passed: int
    failed: bool
    test: str
    error: str
    line: int | None

    def expect_pass(self, sent: str, next_step: str) -> None:
        if self.failed:
            received = f"{self.test.rpartition('::')[2] or 'pytest'} fails with {self.error}"
            next_step = advice_for(self.error) or next_step
            raise Failure(
                sent=sent, received=received, expected="every test passes", next_step=next_step, line=self.line
            )
        if not self.passed:
            next_step = tagged("no_tests", "begin the name of each test function with test_, and skip none")
            raise Failure(sent=sent, received="no test ran", expected="tests that pass", next_step=next_step)


def run_tests(
    answer: Answer,
    runs: Sequence[Mapping[str, str]],
    files: Mapping[str, str] | None = None,
    plugin: str = "",
    processes: int = 1,
) -> list[PytestRun]:
    """Run pytest on the answer once for each set of variables. An `async def` test needs no mark.

    The tests can import `files`. `plugin` names one of those, which pytest is to load. The runs may be shared among
    that many `processes`, which suits tests that have no reason to take a port or a file of a fixed name."""
    size = math.ceil(len(runs) / (processes if answer.starts_cheaply else 1)) or 1
    shares = [runs[first : first + size] for first in range(0, len(runs), size)]
    started = [(_start(answer, share, files, plugin), len(share)) for share in shares]
    return [run for process, count in started for run in _outcomes(process, count, answer.is_folder)]


def _start(answer: Answer, runs: Sequence[Mapping[str, str]], files: Mapping[str, str] | None, plugin: str) -> Process:
    project = {f"project/{name}": data for name, data in answer.files.items()}
    arguments = [json.dumps(list(runs)), *(["-p", plugin] if plugin else [])]
    arguments += [] if answer.is_folder else ["-c", "none.ini", f"{answer.name}.py"]
    beside: dict[str, str | bytes] = {**project, **(files or {}), "project/none.ini": ""}
    _, process = answer.launch(arguments, files=beside, main=driver("run_pytest"))
    process.close_stdin()
    return process


def _outcomes(process: Process, count: int, is_folder: bool) -> list[PytestRun]:
    done: list[PytestRun] = []
    read, running = 0, "pytest"
    while len(done) < count:
        if trouble := process.wait_until(lambda read=read: len(process.lines) > read):  # type: ignore[misc]
            process.finish() if trouble == "ended" else process.stop()
            raise explain(trouble, process, "", running, "each test comes to an end")
        news, read = _news(process.lines[read]), read + 1
        running = shorten(str(news.get("running", running)), 200)
        if "status" in news:
            done.append(_run(news, process.stderr, is_folder))
    process.stop()
    if outside := reached_outside(process, "", "your tests"):
        raise outside
    return done


def _news(line: str) -> Message:
    with suppress(ValueError, RecursionError):
        return as_object(json.loads(line.removeprefix(MARK))) if line.startswith(MARK) else {}
    return {}


def _run(news: Message, stderr: str, is_folder: bool) -> PytestRun:
    passed, line = news.get("passed"), news.get("line")
    return PytestRun(
        passed if isinstance(passed, int) else 0,
        news["status"] not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED),
        str(news.get("test", "")),
        str(news.get("error") or stderr.strip()[-400:]),
        line if isinstance(line, int) and not is_folder else None,
    )
