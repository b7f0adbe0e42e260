"""The gateway as a program, started from another folder: over stdio with its default policy, and over HTTP."""

import hashlib
import json
import subprocess
import sys

import httpx
import httpx2
import pytest
from click.testing import CliRunner
from gateway import cli
from gateway.http_token import Token
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from .support import PLAIN_BACKEND, SERVERS, Person, posix, refused_by, text
from .test_domains import site

GATEWAY = str(SERVERS / "gateway")
TOKEN = "a-token-of-some-length"


def write_policy(folder, more):
    (file := folder / "policy.toml").write_text(
        f'backends.b.command = {json.dumps(PLAIN_BACKEND)}\ntools.act.backend = "b"\n{more}', encoding="utf-8"
    )
    return str(file)


@posix
@pytest.mark.anyio
async def test_the_default_policy(workspace, tmp_path):
    with site() as (upstream, hits):
        env = {"WORKSPACE_ROOT": str(workspace), "GATEWAY_STATE": str(tmp_path / "s")}
        env |= dict.fromkeys(("WTTR_URL", "SERPER_URL", "OPENWEATHER_URL"), f"http://{upstream}")
        program = StdioServerParameters(command=sys.executable, args=[GATEWAY], env=env, cwd=tmp_path)
        async with Client(program, elicitation_callback=(person := Person())) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == [
                *(
                    "get_weather",
                    "web_search",
                    "read_file",
                    "list_directory",
                    "write_file",
                    "edit_file",
                    "run_terminal_command",
                )
            ]
            weather = await client.call_tool("get_weather", {"city": "Oslo"})
            assert hits == ["/Oslo?format=j1"] and weather.is_error, "the site answers, but not with weather"

            content = "é\n" * 100_000
            written = await client.call_tool("write_file", {"file_path": "a.txt", "content": content})
            digest = hashlib.sha256(content.encode()).hexdigest()
            assert written.structured_content["sha256"] == digest
            assert written.meta["gateway/evidence"]["files"][0]["after"]["sha256"] == digest
            assert "truncated" in text(await client.call_tool("read_file", {"file_path": "a.txt"}))
            assert (await client.call_tool("list_directory")).structured_content["total"] == 1
            assert refused_by(await client.call_tool("read_file", {"file_path": ".env"})) == "paths"
            ran = await client.call_tool("run_terminal_command", {"command": "mv a.txt b.txt && ls"})
            assert ran.structured_content["stdout"] == "b.txt\n" and len(person.questions) == 2
    printed = CliRunner().invoke(cli.main, ["--audit"], env=env).stdout
    assert [json.loads(line)["event"] for line in printed.splitlines()][-3:] == [
        "asked",
        "started",
        "succeeded",
    ]


def test_a_chosen_token_is_used_and_not_printed(monkeypatch):
    monkeypatch.setenv("GATEWAY_TOKEN", TOKEN)
    assert Token.choose("GATEWAY_TOKEN").value == TOKEN
    assert Token.choose("GATEWAY_TOKEN", "the-token-of-the-policy").value == "the-token-of-the-policy"
    assert Token.choose("GATEWAY_TOKEN").address("http://a.test") == "http://a.test"
    monkeypatch.setenv("GATEWAY_TOKEN", "short")
    ran = CliRunner().invoke(cli.main, ["--http", "0"])
    assert ran.exit_code == 2 and "GATEWAY_TOKEN needs 16" in ran.stderr
    monkeypatch.setenv("GATEWAY_TOKEN", "")
    assert Token.choose("GATEWAY_TOKEN").value != Token.choose("GATEWAY_TOKEN").value


@pytest.mark.anyio
async def test_http_needs_a_token_by_default_in_both_protocol_versions(tmp_path):
    policy = write_policy(tmp_path, "tools.act.confirm = true")
    command = [sys.executable, GATEWAY, "--policy", policy, "--state", "s", "--http", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            printed = process.stderr.readline().split()[-1]
            url, token = printed.split("?token=")
            headers = {"Authorization": f"Bearer {token}"}
            for address, wrong in ((url, ""), (f"{url}?token=", "Bearer"), (printed[:-1], f"Bearer {TOKEN}")):
                assert httpx.post(address, json={}, headers={"Authorization": wrong}, timeout=60).status_code == 401
            assert httpx.post(url, json={}, headers=headers | {"Origin": "https://a.test"}).status_code == 403
            for era, address, sent in (("auto", url, headers), ("legacy", printed, {})):
                async with httpx2.AsyncClient(headers=sent, timeout=60) as http:
                    transport = streamable_http_client(address, http_client=http)
                    async with Client(transport, mode=era, elicitation_callback=(person := Person())) as client:
                        assert not (await client.call_tool("act", {})).is_error and len(person.questions) == 1
        finally:
            process.terminate()


def test_check_reports_a_tool_that_the_backend_lacks(tmp_path):
    policy = write_policy(tmp_path, 'tools.typo.backend = "b"\nresources.r = { backend = "b", uri = "a://b" }')
    ran = subprocess.run(
        [sys.executable, GATEWAY, "--policy", policy, "--check"], capture_output=True, encoding="utf-8"
    )
    assert (ran.returncode, ran.stdout) == (1, "served   act (b)\nMISSING  typo (b)\nMISSING  resource:r (b)\n")
    assert "tools.typo" in ran.stderr
