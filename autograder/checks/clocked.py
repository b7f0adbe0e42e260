"""A shared gateway with a long time limit, and a clock that a check can put forward."""

import gateways
import pytest
from mcplings.checking import Clock


@pytest.fixture(scope="module")
def clock(answer):
    return Clock(answer)


def server_with(**more):
    """A fixture whose gateway also has these settings."""

    @pytest.fixture
    def server(answer, backend, clock):
        backend.reset()
        return answer.shared(env=gateways.settings(answer, backend) | clock.env | {"UPSTREAM_TIMEOUT": "3600"} | more)

    return server


server = server_with()
