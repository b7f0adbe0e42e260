import logging

import pytest
from click.testing import CliRunner
from mcplings.checking.agent import add_weather_and_search
from mcplings.checking.backend import Backend
from mcplings.course.catalog import KIT


@pytest.fixture
def backend(services):
    with Backend() as running:
        add_weather_and_search(running, services)
        yield running


@pytest.fixture
def model(services):
    return services.model


@pytest.fixture
def ask(model, backend, monkeypatch):
    monkeypatch.syspath_prepend(KIT / "servers")
    from agent.cli import main

    def ask(*args, **env):
        variables = model.env | {"OPEN_AI_KEY": "", "PYTHON_DOTENV_DISABLED": "1", "no_proxy": "127.0.0.1"} | env
        return CliRunner().invoke(main, ["--server", backend.url, *args], env=variables, catch_exceptions=False)

    yield ask
    logging.disable(logging.NOTSET)
