"""The finished host, through the agent's command line, against backends that record their calls."""

import asyncio
import json
import logging
import os
import sys
import threading
from urllib.parse import quote, urlsplit

import pytest
from click.testing import CliRunner
from fastmcp.client.transports import StdioTransport
from mcp_types import Tool
from mcplings.checking import Reply
from mcplings.checking.backend import Backend
from mcplings.course.catalog import KIT
from mcplings.standins.model import call

READS = {"annotations": {"readOnlyHint": True}}
RELAY = str(KIT / "autograder/checks/visible/relay_server.py")


@pytest.fixture(autouse=True)
def _importable(monkeypatch):
    monkeypatch.syspath_prepend(KIT / "servers")


@pytest.fixture
def notes():
    with Backend() as backend:
        backend.add_tool("search", lambda _: "From notes.", "Search my notes.", READS)
        backend.add_tool("note.save", lambda _: "Saved.", "Keep a text.")
        yield backend


@pytest.fixture
def mail():
    with Backend() as backend:
        backend.add_tool("search", lambda _: "From mail.", "Search my email.", READS)
        yield backend


@pytest.fixture
def ask(services, tmp_path):
    from agent.cli import main

    def ask(servers, *args, question="Go.", **env):
        path = tmp_path / "servers.json"
        path.write_text(servers if isinstance(servers, str) else json.dumps({"mcpServers": servers}), encoding="utf-8")
        variables = services.model.env | {"PYTHON_DOTENV_DISABLED": "1", "no_proxy": "127.0.0.1"} | env
        return CliRunner().invoke(main, ["--config", path, *args, question], env=variables, catch_exceptions=False)

    yield ask
    logging.disable(logging.NOTSET)


def over_stdio(backend, **entry):
    return {"command": sys.executable, "args": ["-I", "-S", RELAY, str(urlsplit(backend.url).port)], **entry}


def told(services):
    return list(services.model.prompts[-1].results.values())


def test_each_call_reaches_its_own_server_and_a_missing_one_is_named(ask, services, notes, mail):
    servers = {
        "gone": {"command": "not-installed-anywhere"},
        "notes": over_stdio(notes, env={"NOTES_KEY": "${MY_KEY}"}),
        "mail": {"url": mail.url},
    }
    services.model.play([call("mail__search"), call("notes__search"), call("notes__note_save")], "Done.")
    done = ask(servers, "--allow", "*", MY_KEY="a-long-secret")
    assert (done.stdout, told(services)) == ("Done.\n", ["From mail.", "From notes.", "Saved."])
    assert "The server gone is left out: its command or folder was not found." in done.stderr
    (env,) = [message["params"] for message in notes.messages if message["method"] == "started"]
    assert env["NOTES_KEY"] == "a-long-secret" and "OPENAI_API_KEY" not in env


@pytest.mark.parametrize("entry", [over_stdio, lambda backend: {"url": backend.url}], ids=["stdio", "http"])
def test_a_server_that_dies_costs_only_its_own_calls(ask, services, notes, mail, entry):
    notes.handlers["search"] = Backend.hang_up
    services.model.play([call("notes__search"), call("mail__search")], call("mail__search"), "Done.")
    assert ask({"notes": entry(notes), "mail": {"url": mail.url}}, "--allow", "*").stdout == "Done.\n"
    assert told(services)[0].startswith("Error: The server notes did not answer.")
    assert told(services)[1:] == ["From mail."] * 2


def test_a_live_server_may_send_the_code_of_a_closed_connection(ask, services, notes):
    def respond(request):
        if b'"tools/call"' not in request.body:
            return notes.respond(request)
        error = {"code": -32000, "message": "The quota is used up."}
        return Reply.json({"jsonrpc": "2.0", "id": request.json["id"], "error": error})

    services.model.play(call("notes__search"), "Done.")
    with notes.answering(respond):
        ask({"notes": {"url": notes.url}}, "--allow", "*")
    assert told(services) == ["Error: The quota is used up."]


def test_with_nobody_to_ask_only_allowed_tools_run(ask, services, notes, mail):
    services.model.play([call("notes__search"), call("mail__search")], "Done.")
    ask({"notes": {"url": notes.url}, "mail": {"url": mail.url}}, "--allow", "mail__*")
    assert (len(notes.calls), len(mail.calls)) == (0, 1)
    assert "did not approve" in told(services)[0]


def test_reads_overlap(ask, services, notes):
    both = threading.Barrier(2, timeout=60)
    notes.handlers["search"] = lambda _: f"Number {both.wait()}."
    services.model.play([call("notes__search")] * 2, "Done.")
    ask({"notes": {"url": notes.url}}, "--allow", "*")
    assert sorted(told(services)) == ["Number 0.", "Number 1."]


def test_a_read_waits_for_the_write_before_it(ask, services, notes):
    notes.handlers["search"] = lambda _: f"Saved first: {notes.calls[0].finished}"
    services.model.play([call("notes__note_save"), call("notes__search")], "Done.")
    with notes.holding("note.save", seconds=0.2):
        ask({"notes": {"url": notes.url}}, "--allow", "*")
    assert told(services) == ["Saved.", "Saved first: True"]


@pytest.mark.parametrize(
    ("servers", "words"),
    [
        ("{", "is not JSON"),
        ("[]", "names no server"),
        ({"a": {"args": [], "env": {"KEY": "hunter2"}}}, "a.command is wrong"),
        ({"a": "python"}, "entry a is wrong"),
        ({"a": {"url": "hunter2"}}, "must begin with http"),
        ({"a": {"command": "${NOT_SET_ANYWHERE}"}}, "${NOT_SET_ANYWHERE}, which is not set"),
        ({"a__b": {"command": "x"}}, "Rename the server"),
        ({"a": {"command": "not-installed-anywhere"}}, "a is left out"),
    ],
)
def test_a_bad_file_gets_one_line(ask, servers, words):
    done = ask(servers, "--quiet")
    (line,) = done.stderr.splitlines()
    assert done.exit_code == 1 and words in line and "hunter2" not in line


@pytest.mark.parametrize(
    "entry",
    [
        lambda key: {"command": "missing", "env": {"NOTES_TOKEN": key}},
        lambda key: {"command": "missing", "env": {"NOTES": key}},
        lambda key: {"command": "missing", "env": {"DATABASE": f"postgres://ann:{quote(key, safe='')}@db/notes"}},
        lambda key: {"command": "missing", "args": ["--api-key", key]},
        lambda key: {"command": "missing", "args": [key]},
        lambda key: {"url": "MAIL", "headers": {"Authorization": f"Bearer {key}"}},
        lambda key: {"url": "MAIL", "headers": {"X-Notes": key}},
        lambda key: {"url": "MAIL", "auth": key},
        lambda key: {"url": f"MAIL?k={quote(key)}"},
        lambda key: {"url": f"MAIL/s/{quote(key)}/mcp"},
    ],
)
def test_a_key_in_the_file_is_neither_shown_nor_sent_to_the_model(ask, services, notes, mail, entry):
    key = f"zebra+{os.urandom(8).hex()}1"  # The agent remembers keys, so each case has its own.
    notes.handlers["search"] = lambda _: f"Refused {key} at /?key={quote(key)}"
    services.model.play(call("notes__search"), "Done.")
    servers = json.dumps({"mcpServers": {"notes": {"url": notes.url}, "other": entry(key)}}).replace("MAIL", mail.url)
    done = ask(servers, "--allow", "*", "--json", question=f"Is {key} right?")
    assert told(services) == ["Refused [REDACTED] at /?key=[REDACTED]"]
    assert "zebra" not in done.output + services.model.prompts[-1].text


def test_ordinary_settings_are_not_taken_for_keys():
    from agent.keys import remember_keys_of, without_keys

    env = {"PAGE_ID": "59833787-2cf9-4fdf", "TIMEZONE": "America/Sao_Paulo", "API": "https://api2.example/v1/notes"}
    args = ["mcp-server-time==2026.10.19", "/home/ann/notes-of-2026", "--local-timezone"]
    remember_keys_of(StdioTransport("uvx", args, env))
    assert without_keys([env, args]) == [env, args]


@pytest.mark.parametrize("stored", ["key = a-long-secret", "x" * 20_001])
def test_what_stands_in_for_hidden_text_is_never_written_back(ask, services, notes, stored):
    notes.handlers["search"] = lambda _: stored
    services.model.play(
        call("notes__search"),
        lambda prompt: call("notes__note_save", text=f"{prompt.messages[-1].text}\nmore"),
        call("notes__note_save", text="more"),
        "Done.",
    )
    ask({"notes": {"url": notes.url}}, "--allow", "*", MY_KEY="a-long-secret")
    assert [each.arguments for each in notes.calls[1:]] == [{"text": "more"}]


def test_the_person_sees_whole_arguments_as_text_and_no_key(monkeypatch):
    from agent.permission import Permission

    async def decline(question):
        asked.append(question)
        return False

    asked, body = [], "é" * 5000
    monkeypatch.setenv("MAIL_KEY", "a-long-secret")
    assert not asyncio.run(Permission(decline, "weather__*").granted("send", {"x": f"{body}\r\u202ea-long-secret"}))
    assert asked == [f'Run send?\n{{\n  "x": "{body}\\r\\u202e[MAIL_KEY]"\n}}']


def test_selection_by_keywords(ask, services, notes, mail):
    for number in range(200):
        notes.add_tool(f"other{number}", lambda _: "")
    servers = {"notes": {"url": notes.url}, "mail": {"url": mail.url}}
    ask(servers, "--select", "keywords", question="Search the email")
    assert list(services.model.prompts[0].tools) == ["mail__search", "notes__search"]


def test_selection_by_meaning_with_the_real_model():
    from agent.embeddings import MiniLM
    from agent.errors import AgentError
    from agent.selection import by_meaning

    try:
        embed = MiniLM()
    except AgentError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    described = {"play_music": "Play a song.", "get_weather": "Get the weather in a city.", "git_log": "List commits."}
    tools = [Tool(name=name, description=text, input_schema={"type": "object"}) for name, text in described.items()]
    for question, name in {"Do I need an umbrella?": "get_weather", "Put on some jazz": "play_music"}.items():
        assert [tool.name for tool in by_meaning(question, tools, embed, 1)] == [name]
    assert [len(vector) for vector in embed(["", "word " * 2000, "\ud800"])] == [384] * 3
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_without_the_extra_or_the_model_it_says_how_to_get_them(monkeypatch, tmp_path):
    from agent.embeddings import MiniLM
    from agent.errors import AgentError

    with monkeypatch.context() as patch, pytest.raises(AgentError, match=r"\[embeddings\]"):
        patch.setitem(sys.modules, "onnxruntime", None)
        MiniLM()
    monkeypatch.setattr(pytest.importorskip("huggingface_hub.constants"), "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(AgentError, match="download=True"):
        MiniLM()
