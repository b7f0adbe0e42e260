"""The finished HTTP server, as a process, and the stand-in issuer that its hosts sign in at."""

import json
import os
import queue
import socket
import subprocess
import sys
import webbrowser
from urllib.parse import urlsplit

import httpx
import pytest
from anyio.from_thread import start_blocking_portal
from fastmcp import Client
from fastmcp.utilities.tests import HeadlessOAuth
from mcplings.checking.listening import free_port
from mcplings.course.catalog import KIT
from mcplings.standins import Reply, Services
from support import PATIENT, wait_for

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore:Using in-memory token storage")]

PROGRAM = KIT / "servers" / "weather_http.py"
# Run in one process, since each start costs seconds. A mistake that is not refused would serve for ever.
MISTAKES = """
import json, sys, click, weather_http
weather_http.mcp.run = lambda **options: print("served")
for args in json.loads(sys.argv[1]):
    try:
        weather_http.main(args, standalone_mode=False)
    except click.ClickException as error:
        print(error.message)
"""


@pytest.fixture(scope="module")
def upstreams():
    with Services() as running:
        yield running


@pytest.fixture(scope="module")
def url(upstreams):
    port = free_port()
    env = os.environ | upstreams.env | {"UPSTREAM_TIMEOUT": str(PATIENT), "no_proxy": "*", "PUBLIC_URL": ""}
    command = [sys.executable, PROGRAM, f"--port={port}", "--allow-origin=https://chat.example"]
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert any("Uvicorn running on http://127.0.0.1" in line for line in server.stderr)
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            server.kill()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_host_signs_in_knowing_only_the_address(url, upstreams, mode):
    async with Client(url, auth=HeadlessOAuth(url), mode=mode) as client:
        weather = await client.call_tool("get_weather", {"city": "Mumbai"})
        found = await client.call_tool("web_search", {"query": "python"})
    assert weather.structured_content["location"] == "Mumbai, India"
    assert len(found.structured_content["results"]) == 5
    assert not any("Authorization" in each.headers for each in upstreams.wttr.requests + upstreams.serper.requests)


def test_a_person_signs_in_with_a_browser(url, upstreams, browser, monkeypatch):
    """Lesson 16's `auth="oauth"`, with Chromium as the person's default browser."""
    opened = queue.SimpleQueue()
    monkeypatch.setattr(webbrowser, "open", opened.put)

    async def weather():
        async with Client(url, auth="oauth") as client:
            return (await client.call_tool("get_weather", {"city": "Mumbai"})).structured_content

    with start_blocking_portal() as portal:
        result = portal.start_task_soon(weather)
        address = opened.get(timeout=PATIENT)
        assert address.startswith(f"{upstreams.issuer.url}/authorize?")
        callback = urlsplit(httpx.URL(address).params["redirect_uri"])

        def client_listens():  # A person takes some seconds to sign in, and our issuer takes none.
            with socket.socket() as probe:
                return probe.connect_ex((callback.hostname, callback.port)) == 0

        wait_for(client_listens)
        assert not result.done()
        landed = browser.new_page().goto(address)
        assert landed.ok and urlsplit(landed.url).netloc == callback.netloc
        assert result.result(PATIENT)["location"] == "Mumbai, India"


async def test_searching_needs_its_own_scope(url, upstreams):
    upstreams.serper.reset()
    async with Client(url, auth=upstreams.issuer.token(url, "weather")) as client:
        assert {tool.name for tool in await client.list_tools()} == {"get_weather", "compare_weather"}
        assert (await client.call_tool_mcp("web_search", {"query": "python"})).is_error
    assert not upstreams.serper.requests


def test_who_is_let_in(url, upstreams):
    token = upstreams.issuer.token
    good = token(url, "weather")
    with httpx.Client(trust_env=False, timeout=PATIENT) as http:

        def status(token, **headers):
            headers |= {"Accept": "application/json, text/event-stream"}
            headers |= {"Authorization": f"Bearer {token}"} if token else {}
            return http.post(url, json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"}, headers=headers).status_code

        assert status(good) == status(good, Origin="https://chat.example") == 200
        assert status(None) == status(token(url, "weather", seconds=-60)) == 401
        assert status(token("https://other.example/mcp", "weather")) == 401
        assert status(token(url, "weather", iss="https://other.example")) == 401
        assert status(token(url, "search")) == status(good, Origin="https://other.example") == 403
        assert status(good, Host="other.example") == 421
        assert http.get(url.replace("/mcp", "/health")).json() == {"status": "ok"}


def test_a_wrong_setting_is_named(services):
    issuer = services.issuer
    issuer.script(Reply.json({"issuer": issuer.url, "jwks_uri": "http://keys.example/"}))
    said = {
        f"--issuer={issuer.url}": "jwks_uri must be an https://",
        "--port=8000": "Give --issuer, or --no-auth",
        "--issuer=http://login.example": "--issuer must be an https://",
        f"--issuer={issuer.url}/": f"calls itself '{issuer.url}'",
        f"--issuer={issuer.url}/nobody": "gave no OAuth metadata",
        "--public-url=weather.example": "--public-url must be an https://",
        "--public-url=https://weather.example/mcp": "takes no path",
        "--no-auth": "served",
    }
    env = os.environ | {"OAUTH_ISSUER": "", "PUBLIC_URL": "", "no_proxy": "*", "UPSTREAM_TIMEOUT": str(PATIENT)}
    command = [sys.executable, "-c", MISTAKES, json.dumps([[option] for option in said])]
    lines = subprocess.check_output(command, cwd=PROGRAM.parent, env=env, text=True).splitlines()
    for words, line in zip(said.values(), lines, strict=True):
        assert words in line


def test_the_issuer_gives_a_code_only_to_this_computer_and_a_token_only_for_its_secret(services):
    # The example pair of RFC 7636, appendix B.
    verifier, challenge = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk", "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
    asked = {"client_id": "a", "resource": "https://a.example/mcp", "code_challenge": challenge}
    with httpx.Client(base_url=services.issuer.url, trust_env=False, timeout=PATIENT) as http:

        def new_code():
            reply = http.get("/authorize", params=asked | {"redirect_uri": "http://localhost/back"})
            return httpx.URL(reply.headers["Location"]).params["code"]

        def redeem(code, verifier):
            return http.post("/token", data={"code": code, "code_verifier": verifier}).status_code

        assert http.get("/authorize", params=asked | {"redirect_uri": "https://other.example/"}).status_code == 400
        assert redeem(new_code(), "a guess") == 400
        code = new_code()
        assert [redeem(code, verifier), redeem(code, verifier)] == [200, 400]
