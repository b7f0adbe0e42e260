"""Who is calling decides the role, the rate limit and the audit record, and nothing of one caller's serves another."""

import json
import shutil
import socket
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
import mcp_types as T
import psutil
import pytest
from click.testing import CliRunner
from gateway import cli
from gateway.call import Caller, Refusal
from gateway.guardrails import rate_limit
from gateway.listeners import http_app
from gateway.policy import load
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from .support import Person, Recorder, audit, gateway, refused_by, serving, started, text

pytestmark = pytest.mark.anyio
ONE, TWO, OWN = "the-first-callers-token", "the-second-callers-token", "the-gateways-own-token"
ROLES = {
    "role": "user",
    "roles": {"user": ["act"], "boss": ["act", "admin"]},
    "tools": {"act": {"backend": "b"}, "admin": {"backend": "b"}},
}
PEERS = {"callers": {"one": {"token": ONE}, "two": {"token": TWO}}}
AUDIENCE = "https://gateway.example.test/mcp"


@asynccontextmanager
async def served(workspace, backend=None, **policy):
    async with (
        started(workspace, backend, http=True, http_token=OWN, **policy) as front,
        serving(http_app(front), socket.create_server(("127.0.0.1", 0))) as url,
    ):
        yield url


def bearer(token):
    return httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False)


@asynccontextmanager
async def holder(url, token, **options):
    async with bearer(token) as http, Client(streamable_http_client(url, http_client=http), **options) as client:
        yield client


async def test_a_token_decides_the_role_and_a_claim_does_not(workspace, era):
    callers = {"one": {"token": ONE, "role": "user"}, "two": {"token": TWO, "role": "boss"}}
    async with served(workspace, backend := Recorder(), callers=callers, **ROLES) as url:
        async with holder(url, ONE, mode=era, client_info=T.Implementation(name="two", version="1")) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == ["act"]
            claim = {"gateway/caller": "token:two", "gateway/role": "boss"}
            assert refused_by(await client.call_tool("admin", meta=claim)) == "visibility"
        async with holder(url, TWO, mode=era) as client:
            assert text(await client.call_tool("admin")) == "run 1"
        async with holder(url, OWN, mode=era) as client:
            assert refused_by(await client.call_tool("admin")) == "visibility"
    who = [(record["caller"], record["role"]) for record in audit(workspace)]
    assert who == [("token:one", "user"), *[("token:two", "boss")] * 2, ("http_token", "user")]
    assert len(backend.seen) == 1


async def test_the_local_user_is_the_account_and_not_a_variable(workspace, monkeypatch):
    for name in ("USER", "LOGNAME", "USERNAME"):
        monkeypatch.setenv(name, "somebody-else")
    me = psutil.Process().username()
    for user, allowed in (("somebody-else", False), (me, True)):
        async with gateway(workspace, Recorder(), callers={"c": {"user": user, "role": "boss"}}, **ROLES) as client:
            assert (await client.call_tool("admin")).is_error != allowed
    assert {record["caller"] for record in audit(workspace)} == {f"local:{me}"}
    lines = ['backends.b.command = ["x"]', 'role = "a"', "roles = { a = [], b = [], c = [] }"]
    lines.append(f'callers.me = {{ user = {json.dumps(me)}, role = "b" }}')
    (file := workspace / "p.toml").write_text("\n".join(lines), encoding="utf-8")
    assert [load(file, role).local_caller().role for role in (None, "c")] == ["b", "c"]


async def test_keys_and_results_are_each_callers_own_also_from_version_1(workspace):
    shutil.copy(Path(__file__).with_name("fixtures") / "state-v1.db", workspace.parent / "state.sqlite3")
    for _ in range(2):
        async with served(workspace, backend := Recorder(), limits={"key_days": 1e6}, **PEERS) as url:
            for token, result in ((ONE, "run 1"), (TWO, "run 2"), (ONE, "run 1"), (OWN, "paid 東京")):
                async with holder(url, token) as client:
                    assert text(await client.call_tool("act", {"text": "pay", "idempotency_key": "pay"})) == result
    assert backend.seen == []


async def test_an_approval_serves_only_the_caller_who_was_asked(workspace):
    yes = {"approval": T.ElicitResult(action="accept", content={"approve": True})}
    async with (
        served(workspace, backend := Recorder(), act={"confirm": True}, **PEERS) as url,
        holder(url, ONE, elicitation_callback=Person()) as one,
        holder(url, TWO, elicitation_callback=Person()) as two,
    ):
        ticket = (await one.session.call_tool("act", {}, allow_input_required=True)).request_state
        assert refused_by(await two.call_tool("act", {}, input_responses=yes, request_state=ticket)) == "confirmation"
        assert backend.seen == []
        assert text(await one.call_tool("act", {}, input_responses=yes, request_state=ticket)) == "run 1"


async def test_a_session_serves_only_the_caller_who_opened_it(workspace):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    async with served(workspace, Recorder(), **PEERS) as url, bearer(ONE) as one, bearer(TWO) as two:
        session = {"Mcp-Session-Id": (await one.post(url, json=request)).headers["Mcp-Session-Id"]}
        ping = {"jsonrpc": "2.0", "id": 2, "method": "ping"}
        assert [(await http.post(url, json=ping, headers=session)).status_code for http in (two, one)] == [404, 200]


async def test_one_callers_rate_limit_leaves_the_others_alone(workspace):
    callers = {"one": {"token": ONE, "requests_per_minute": 2}, "two": {"token": TWO}}
    async with served(workspace, backend := Recorder(), callers=callers) as url:
        for token, errors in ((ONE, [False, False, True]), (TWO, [False] * 3), (ONE, [True] * 3)):
            async with holder(url, token) as client:
                results = [await client.call_tool("act") for _ in range(3)]
            assert [result.is_error for result in results] == errors
    assert refused_by(results[0]) == "rate_limit" and len(backend.seen) == 5


def test_a_bucket_refills_evenly_and_no_further_than_full(monkeypatch):
    now, limit = 0, rate_limit.RateLimit()
    monkeypatch.setattr(rate_limit.time, "monotonic", lambda: now)
    for now, allowed in ((0, 6), (5, 0), (25, 2), (1000, 6)):  # noqa: B007
        for _ in range(allowed):
            limit.take(Caller("a", requests_per_minute=6))
        with pytest.raises(Refusal, match="try again in"):
            limit.take(Caller("a", requests_per_minute=6))


async def test_oauth_subjects_and_no_token_reaches_the_backend(workspace, services):
    issuer, received, app = services.issuer, [], Recorder().streamable_http_app()

    async def recording(scope, receive, send):
        async def noting():
            received.append((scope.get("headers"), message := await receive()))
            return message

        await app(scope, noting, send)

    oauth = {"issuer": issuer.url, "jwks_url": f"{issuer.url}/jwks", "audience": AUDIENCE, "scopes": ["mcp"]}
    callers = {"a": {"subject": "7", "role": "boss"}, "b": {"subject": "8", "role": "user"}}
    seven, eight = (issuer.token(AUDIENCE, "mcp", user) for user in "78")
    async with (
        serving(recording, socket.create_server(("127.0.0.1", 0))) as behind,
        served(workspace, backends={"b": {"url": behind}}, oauth=oauth, callers=callers, **ROLES) as url,
    ):
        for token, status in [
            (issuer.token("https://other.test/mcp", "mcp", "7"), 401),
            (issuer.token(AUDIENCE, "mcp", "7", seconds=-60), 401),
            (issuer.token(AUDIENCE, "mcp", "7", iss="https://other.test"), 401),
            (issuer.token(AUDIENCE, "mcp", "7", exp=None), 401),
            (issuer.token(AUDIENCE, "mcp", ""), 401),
            (".".join([*seven.split(".")[:2], eight.split(".")[2]]), 401),
            ("nonsense", 401),
            (issuer.token(AUDIENCE, "other", "7"), 403),
            (issuer.token(AUDIENCE, "mcp", "9"), 403),
        ]:
            async with bearer(token) as http:
                assert (await http.post(url, json={})).status_code == status, token
        async with bearer("x") as http:
            path = "/.well-known/oauth-protected-resource/mcp"
            assert f'{path}"' in (await http.post(url, json={})).headers["WWW-Authenticate"]
            assert (await http.get(url.replace("/mcp", path))).json()["authorization_servers"] == [issuer.url]
        renewed = issuer.token(AUDIENCE, "mcp", "7")
        for token, result in ((seven, "run 1"), (eight, "run 2"), (renewed, "run 1")):
            async with holder(url, token) as client:
                assert text(await client.call_tool("act", {"idempotency_key": "k"}, meta={"a": token})) == result
                assert refused_by(await client.call_tool("act", {"text": f"Use {token}."})) == "validation"
                assert len((await client.list_tools()).tools) == (1 if token == eight else 2)
    assert "tools/call" in repr(received)
    assert not any(token in repr(received) + repr(audit(workspace)) for token in (seven, eight, renewed))
    assert audit(workspace)[0]["caller"] == f"oauth:{issuer.url}#7"


@pytest.mark.parametrize(
    ("line", "named"),
    [(f'backends.b.env.A = "{ONE}"', "backends.b: it would"), (f'http_token = "{ONE}"', "same token")],
)
def test_a_policy_that_shares_a_callers_token_does_not_start(tmp_path, line, named):
    policy = f'backends.b.command = ["x"]\ncallers.one.token = "{ONE}"\n{line}'
    (file := tmp_path / "p.toml").write_text(policy, encoding="utf-8")
    ran = CliRunner().invoke(cli.main, ["--policy", str(file), "--state", str(tmp_path / "s"), "--http", "0"])
    assert ran.exit_code == 2 and named in ran.stderr and ONE not in ran.stderr
