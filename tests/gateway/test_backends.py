"""Real backends, over stdio and HTTP: mute, dead, hung and restarted."""

import socket

import anyio
import mcp_types as T
import psutil
import pytest
from gateway import backends
from gateway.http_token import Token

from . import support
from .support import PLAIN_BACKEND, Recorder, gateway, gone, refused_by, text, until

pytestmark = pytest.mark.anyio
PLAIN = {"b": {"command": PLAIN_BACKEND}}


async def test_mute_and_dead_backends_do_not_stall_the_others(workspace):
    programs = {
        "mute": [*PLAIN_BACKEND, str(workspace / "speak")],
        "dead": [str(workspace / "none")],
        "ok": PLAIN_BACKEND,
    }
    heard = []

    async def hear(message):
        heard.append(message)

    async def names():
        return [tool.name for tool in (await client.list_tools()).tools]

    async with gateway(
        workspace,
        era="legacy",
        messages=hear,
        backends={name: {"command": command} for name, command in programs.items()},
        tools={name: {"backend": name, "name": "act"} for name in programs},
        limits={"list_seconds": 0.1, "connect_seconds": 600},
    ) as client:
        with anyio.fail_after(60):
            assert not (await client.session.call_tool("ok", {})).is_error
            assert refused_by(await client.call_tool("dead")) == "backend"
            assert await names() == ["ok"]
        heard.clear()
        (workspace / "speak").touch()
        await until(lambda: any(isinstance(message, T.ToolListChangedNotification) for message in heard))
        assert await names() == ["mute", "ok"]


async def test_a_backend_that_never_answers_is_given_up(workspace):
    mute = {"b": {"command": [*PLAIN_BACKEND, str(workspace / "never")]}}
    async with gateway(workspace, backends=mute, limits={"connect_seconds": 0.1}) as client:
        assert "Nothing was run" in text(await client.call_tool("act"))


async def test_a_backend_that_dies_is_replaced(workspace):
    async with gateway(workspace, backends=PLAIN) as client:
        first = text(await client.call_tool("act", {}))
        assert refused_by(await client.call_tool("act", die := {"do": "die", "idempotency_key": "k"})) == "backend"
        assert "outcome is unknown" in text(await client.call_tool("act", die))
        second = await client.call_tool("act", {})
        assert not second.is_error and text(second) != first
    assert not psutil.pid_exists(int(text(second)))


async def test_work_that_ignores_cancellation_ends_with_its_process(workspace):
    tools = {"act": {"backend": "b"}, "brief": {"backend": "b", "name": "act", "call_seconds": 0.1}}
    async with gateway(workspace, backends=PLAIN, tools=tools) as client:
        pid = int(text(await client.call_tool("act", {})))
        assert refused_by(await client.call_tool("brief", {"do": "hang"})) == "timeout"
        assert int(text(await client.call_tool("act", {}))) != pid
        await until(lambda: not psutil.pid_exists(pid))


async def test_a_timeout_also_ends_the_helpers_of_a_backend_that_exits_by_itself(workspace):
    tools = {"act": {"backend": "b"}, "brief": {"backend": "b", "name": "act", "call_seconds": 0.1}}
    async with gateway(workspace, backends=PLAIN, tools=tools) as client:
        helper = int(text(await client.call_tool("act", {"do": "start a helper"})))
        assert not gone(helper)
        assert refused_by(await client.call_tool("brief", {"do": "dawdle"})) == "timeout"
        await until(lambda: gone(helper))


async def test_a_backend_gets_only_its_own_variables(workspace, monkeypatch, capfd):
    for name in ("MINE", "MY_KEY", "THEIRS"):
        monkeypatch.setenv(name, f"value-of-{name.lower()}")
    rule = {"command": PLAIN_BACKEND, "pass_env": ["MINE", "MY_KEY", "UNSET_ONE"]}
    async with gateway(workspace, backends={"b": rule}) as client:
        seen = text(await client.call_tool("act", {"do": "environment"}))
    assert "MINE:value-of-mine" in seen and "MY_KEY:[REDACTED]" in seen and "THEIRS" not in seen
    assert "my key is [REDACTED]\n" in capfd.readouterr().err


def serving(backend, listener):
    return support.serving(Token("t0ken", generated=False).guard(backend.streamable_http_app()), listener)


async def test_an_http_backend_that_goes_away_and_comes_back(workspace, era, monkeypatch):
    monkeypatch.setattr(backends, "RETRY_SECONDS", 0)
    listener = socket.create_server(("127.0.0.1", 0))
    address = listener.getsockname()
    rule = {
        "url": f"http://127.0.0.1:{address[1]}/mcp",
        "protocol": era,
        "headers": {"Authorization": "Bearer t0ken"},
    }
    async with gateway(workspace, backends={"b": rule}) as client:
        async with serving(Recorder(), listener):
            assert text(await client.call_tool("act")) == "run 1"
        async with serving(Recorder(), socket.create_server(address)):
            assert text(await client.call_tool("act")) == "run 1", "a forgotten session is opened again"
        assert "Nothing was run" in text(await client.call_tool("act", keyed := {"idempotency_key": "k"}))
        async with serving(Recorder(), socket.create_server(address)):
            assert text(await client.call_tool("act", keyed)) == "run 1"
