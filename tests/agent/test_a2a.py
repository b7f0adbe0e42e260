"""The finished A2A programs: the delegating tool calls the published agent, which reaches its tools by the gateway."""

import os
import runpy
import subprocess
import sys

import anyio
import httpx
import pytest
from fastmcp import Client
from mcplings.course.catalog import KIT
from mcplings.standins import Services
from mcplings.standins.model import call
from mcplings.verdict.text import as_text
from support import PATIENT

pytestmark = pytest.mark.anyio

FOLDER = KIT / "servers" / "agent"


@pytest.fixture(scope="module")
def running():
    with Services() as services:
        yield services


@pytest.fixture
def model(running):
    running.reset()
    return running.model


@pytest.fixture(scope="module")
def published(running, tmp_path_factory):
    """Its address, and the token that it made."""
    folder = tmp_path_factory.mktemp("published")
    (folder / "diary.txt").write_text("a private thought")
    env = os.environ | running.env | {"UPSTREAM_TIMEOUT": str(PATIENT), "no_proxy": "*", "AGENT_TOKEN": ""}
    env |= {"GATEWAY_STATE": str(folder / "gateway.db"), "WORKSPACE_ROOT": str(folder)}
    command = [sys.executable, FOLDER / "publish.py", "--port=0"]
    with subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.PIPE, text=True) as agent:
        try:
            token = next(line for line in agent.stderr if "AGENT_TOKEN=" in line).partition("=")[2].strip()
            yield next(agent.stderr).split()[-1].partition("/.well-known")[0], token
        finally:
            agent.terminate()


@pytest.fixture
def url(published, monkeypatch):
    monkeypatch.setenv("AGENT_TOKEN", published[1])
    return published[0]


def headers():
    return {"A2A-Version": "1.0", "Authorization": f"Bearer {os.environ['AGENT_TOKEN']}"}


@pytest.fixture
def delegate(monkeypatch, tmp_path):
    def load(**settings):
        usual = {"UPSTREAM_TIMEOUT": str(PATIENT), "no_proxy": "*", "SSL_CERT_DIR": str(tmp_path)}
        for name, value in (usual | settings).items():
            monkeypatch.setenv(name, value)
        return Client(runpy.run_path(str(FOLDER / "delegate.py"))["mcp"])

    return load


async def text_of(client, **arguments):
    return (await client.call_tool_mcp("ask_agent", arguments)).content[0].text


async def test_a_question_travels_the_whole_chain(url, delegate, model):
    async with delegate(AGENT_URL=url) as client:
        assert "Web search" in (await client.call_tool("describe_agent")).data
        outcome = (await client.call_tool("ask_agent", {"text": "What is the weather in Mumbai?"})).structured_content
    assert outcome["state"] == "completed" and "28°C" in outcome["text"]


async def test_a_caller_gets_no_files(url, delegate, model):
    model.play(call("read_file", path="diary.txt"), lambda prompt: prompt.text)
    async with delegate(AGENT_URL=url) as client:
        text = await text_of(client, text="Read the diary")
    assert set(model.prompts[0].tools) == {"get_weather", "web_search"}
    assert "There is no tool" in text and "private thought" not in text


async def test_tasks_that_do_not_complete(url, delegate, model):
    async with delegate(AGENT_URL=url) as client:
        assert "(state: rejected). Send a question" in await text_of(client, text="x" * 2001)
        assert "no such task" in await text_of(client, text="Hello", task_id="unheard-of")
        assert not model.requests
        with model.failing(401):
            failure = await text_of(client, text="Hello")
    assert failure == "The agent did not finish (state: failed). I could not answer. Try again later."


async def test_a_busy_agent_rejects_and_a_cancelled_task_frees_its_place(url, model):
    async with httpx.AsyncClient(headers=headers(), trust_env=False, timeout=PATIENT) as http:

        async def rpc(method, **params):
            body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            result = (await http.post(f"{url}/a2a", json=body)).json()["result"]
            return result.get("task", result)

        async def send(**configuration):
            message = {"messageId": os.urandom(8).hex(), "role": "ROLE_USER", "parts": [{"text": "Hello"}]}
            return await rpc("SendMessage", message=message, configuration=configuration)

        with model.stalling(None):
            tasks = [await send(returnImmediately=True) for _ in range(8)]
            assert await anyio.to_thread.run_sync(model.wait_for_requests, 8, PATIENT)
            assert (await send())["status"]["state"] == "TASK_STATE_REJECTED"
            for task in tasks:
                assert (await rpc("CancelTask", id=task["id"]))["status"]["state"] == "TASK_STATE_CANCELED"
        assert (await send())["status"]["state"] == "TASK_STATE_COMPLETED"


def test_only_the_card_is_open_without_the_token(url, model):
    with httpx.Client(base_url=url, trust_env=False, timeout=PATIENT) as http:
        assert "Bearer" in str(http.get("/.well-known/agent-card.json").json()["securitySchemes"])
        for sent in ({}, {"Authorization": "Bearer wrong"}):
            assert (
                http.post("/a2a", json={"jsonrpc": "2.0", "id": 1, "method": "ListTasks"}, headers=sent).status_code
                == 401
            )


def test_it_refuses_web_pages_and_huge_requests(url):
    with httpx.Client(base_url=url, headers=headers(), trust_env=False, timeout=PATIENT) as http:
        assert http.post("/a2a", json={}, headers={"Origin": "https://other.example"}).status_code == 403
        assert http.post("/a2a", json={}, headers={"Host": "other.example"}).status_code == 421
        assert http.post("/a2a", content=b" " * 1_000_001).status_code == 413


async def test_a_token_is_sent_and_its_refusal_explained(delegate, services):
    with services.web.failing(401):
        async with delegate(AGENT_URL=services.web.url, AGENT_TOKEN="a-secret") as client:
            assert "Check AGENT_TOKEN" in await text_of(client, text="Hello")
    assert services.web.requests[0].headers["Authorization"] == "Bearer a-secret"


@pytest.mark.parametrize("setting", [{"AGENT_URL": "http://agent.example"}, {"UPSTREAM_TIMEOUT": "soon"}])
def test_a_bad_setting_is_named(delegate, setting):
    with pytest.raises(SystemExit, match=next(iter(setting))):
        delegate(**setting)


def test_the_finished_tool_passes_its_exercise(grader, course):
    report = grader.grade(course.exercise("delegate"), (FOLDER / "delegate.py").read_text(encoding="utf-8"), 4711)
    assert report.passed, as_text(report)
