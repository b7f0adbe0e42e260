"""The fixtures of a check: the answer, its server, a seeded generator, and each stand-in by name."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any, cast

import pytest

from mcplings.base.errors import UsageError
from mcplings.checking.agent import Agent, add_weather_and_search
from mcplings.checking.answer import Answer
from mcplings.checking.backend import Backend
from mcplings.checking.background import Background, withhold_fixtures
from mcplings.checking.replay import Calls, Replay
from mcplings.checking.rules import rules
from mcplings.checking.server import Server
from mcplings.course.answers import read_answer
from mcplings.course.handed_in import refuse_students_file
from mcplings.runner.launcher import Launcher, make_launcher
from mcplings.standins import Services, available, own_files
from mcplings.verdict.report import new_seed
from mcplings.workspace import Workspace

# The grader's worker supplies these. Under plain pytest they come from the command line.
SOURCE = pytest.StashKey[str]()
LAUNCHER = pytest.StashKey[Launcher]()
REPLAY = pytest.StashKey[Replay | None]()


def pytest_configure(config: pytest.Config) -> None:
    if config.option.seed is None:
        config.option.seed = new_seed()
    if own := own_files(config.rootpath).keys() - available().keys():
        vars(module := ModuleType("own_stand_ins")).update({name: _stand_in_fixture(name) for name in own})
        config.pluginmanager.register(module)


def pytest_report_header(config: pytest.Config) -> str:
    return f"mcplings: --seed {config.option.seed}"


@pytest.fixture(scope="session")
def launcher(pytestconfig: pytest.Config) -> Iterator[Launcher]:
    if LAUNCHER in pytestconfig.stash:
        yield pytestconfig.stash[LAUNCHER]
    else:
        with closing(make_launcher()) as own:
            yield own


@pytest.fixture(scope="module")
def services(pytestconfig: pytest.Config) -> Iterator[Services]:
    with _new_services(pytestconfig) as running:
        yield running


@pytest.fixture(scope="module")
def answer(request: pytest.FixtureRequest, launcher: Launcher, services: Services) -> Iterator[Answer]:
    with _new_answer(request, launcher, services) as answer:
        yield answer


@pytest.fixture(scope="module")
def _background(request: pytest.FixtureRequest, answer: Answer, launcher: Launcher) -> Iterator[Background]:
    def prepare(stack: ExitStack, series: int) -> tuple[Answer, Services]:
        services = stack.enter_context(_new_services(request.config))
        return stack.enter_context(_new_answer(request, launcher, services, series)), services

    items = [each for each in request.session.items if each.path == request.path and rules(each).background]
    ours = {"server": server, "agent": agent, "rng": rng}
    with closing(Background(cast(list[pytest.Function], items), answer, prepare, ours)) as background:
        yield background


def pytest_itemcollected(item: pytest.Function) -> None:
    if rules(item).background:
        withhold_fixtures(item, keep=["_fresh_start", "_background"])


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    if not rules(pyfuncitem).background:
        return None
    cast(Background, pyfuncitem.funcargs["_background"]).finish(pyfuncitem)
    return True


def _new_services(config: pytest.Config) -> Services:
    """All of them run, so an answer may keep tools from other exercises that read their variables."""
    services = Services(config.rootpath)
    services.model.knows_models = False
    services.model.ample_tokens = 200  # A limit is a good habit, and a check's reply may be far longer than a real one.
    return services


@contextmanager
def _new_answer(
    request: pytest.FixtureRequest, launcher: Launcher, services: Services, series: int = 0
) -> Iterator[Answer]:
    name = request.path.stem.removeprefix("test_")
    source = _source(request.config, name)
    scratch = tempfile.TemporaryDirectory(prefix="mcplings-", ignore_cleanup_errors=True)
    with suppress(RecursionError), scratch as folder:  # An answer can nest folders deeper than rmtree can follow.
        answer = Answer(name, source, Path(folder).resolve(), launcher, services.env)
        answer.calls = Calls(answer.folder, request.config.stash.get(REPLAY, None), series)
        try:
            yield answer
        finally:
            answer.stop()


def _source(config: pytest.Config, exercise_id: str) -> str:
    if SOURCE in config.stash:
        return config.stash[SOURCE]
    try:
        given = config.option.answer
        if given:
            refuse_students_file(Path(given))
        return read_answer(Path(given) if given else Workspace.require().answer_place(exercise_id), exercise_id)
    except UsageError as error:
        pytest.exit(str(error), returncode=error.exit_status)


@pytest.fixture(autouse=True)
def _fresh_start(
    request: pytest.FixtureRequest, answer: Answer, services: Services, launcher: Launcher, _background: Background
) -> Iterator[None]:
    # Not at the first check: as a rule it is a gate, and an answer that cannot start is best started once.
    if launcher.forks and request.node is not request.session.items[0]:
        _background.start_all()
    yield
    answer.stop(keep_shared=True)
    services.reset()


@pytest.fixture
def server(answer: Answer) -> Server:
    return answer.shared()


@pytest.fixture
def agent(answer: Answer, services: Services) -> Iterator[Agent]:
    with Backend("weather-search") as backend:
        add_weather_and_search(backend, services)
        yield Agent(answer, services, backend)


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> Random:
    """Each check draws from its own stream, so skipping one does not change another's inputs."""
    return Random(f"{request.config.option.seed}/{request.node.name}")


def _stand_in_fixture(name: str) -> Any:
    return pytest.fixture(name=name, scope="module")(lambda services: services.all[name])


globals().update({name: _stand_in_fixture(name) for name in available()})
