"""Which lines of a server's stdout count as protocol messages."""

import json
from types import SimpleNamespace

import pytest
from mcplings.client.stdio import StdioSession


def noise_of(fields):
    line = json.dumps({"jsonrpc": "2.0", **fields})
    session = StdioSession(SimpleNamespace(lines=[line], send=lambda text: None))
    session.read()
    return session.noise


@pytest.mark.parametrize(
    "fields",
    [
        {"id": "a", "method": "ping"},
        {"method": "notifications/message", "params": {"level": "info", "data": "Starting"}},
        {"id": 0, "result": {}},
        {"id": None, "error": {"code": -32700, "message": "Parse error"}},
        {"error": {"code": -32700, "message": "Parse error"}},
    ],
)
def test_a_request_a_response_or_a_notification_is_no_noise(fields):
    assert not noise_of(fields)


@pytest.mark.parametrize(
    "fields",
    [{}, {"message": "Starting"}, {"id": 1}, {"result": "Starting"}, {"error": "Stopped"}, {"method": None}],
)
def test_other_json_is_noise(fields):
    assert len(noise_of(fields)) == 1
