"""`mcplings ask`, through the whole chain: agent, gateway, server, upstream."""

import json
import os
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from mcplings.checking.backend import Backend
from mcplings.course.catalog import KIT
from mcplings.standins.model import call
from support import PATIENT, mcplings


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OPEN", "SERPER_", "WTTR_", "WORKSPACE_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PYTHON_DOTENV_DISABLED", "1")  # The servers would find a .env at the top of the checkout.
    monkeypatch.setenv("GATEWAY_STATE", str(tmp_path / "state.db"))
    (tmp_path / "khóa học").mkdir()
    monkeypatch.chdir(tmp_path / "khóa học")


def save_settings(services):
    """As Notepad saves them. To the command these are real services, since the person has named them."""
    lines = [f"{name} = {services.env[name]}" for name in ("OPENAI_BASE_URL", "WTTR_URL")]
    lines += [f'export OPEN_AI_KEY="{services.model.key}"', "OPENAI_MODEL=mine", "SERPER_API_KEY="]
    with open(".env", "w", encoding="utf-8-sig", newline="\r\n") as file:
        file.write("\n".join(lines))


def test_without_keys_it_says_so_and_refuses_what_nobody_can_approve():
    done = mcplings("ask", "What is the weather in Mumbai, and the latest AI news? Save it to a.txt", input="y\ny\n")
    assert done.returncode == 0, done.stderr
    assert "scripted" in done.stderr.splitlines()[0] and "simulated" in done.stderr.splitlines()[0]
    assert "28°C" in done.stdout and "headlines" in done.stdout
    assert "confirmation refused" in done.stderr and os.listdir() == []


def test_with_keys_a_planted_value_travels_the_whole_chain(services):
    save_settings(services)
    place = services.wttr.plant(Random(1))
    done = mcplings("ask", "--graph", "--json", "--role", "researcher", f"What is the weather in {place.name}?")
    report = json.loads(done.stdout)
    assert place.country in report["answer"]
    assert {"guardrail": "validation", "verdict": "passed", "detail": ""} in report["trace"][2]["decisions"]
    assert {prompt.body["model"] for prompt in services.model.prompts} == {"mine"}
    assert done.stderr == "mcplings: using the real services, but search results are simulated (no SERPER_API_KEY).\n"


@pytest.mark.sweep
def test_only_a_named_folder_is_read_unasked_and_real_weather_has_no_invented_fallback(services):
    save_settings(services)
    Path("diary.txt").write_text("a private thought")
    calls = [call("read_file", file_path="diary.txt"), call("list_directory", path=".")]
    calls += [call("run_terminal_command", command="ls"), call("get_weather", city="Oslo")]
    wttr = services.wttr  # Only the command's own stand-in for OpenWeather would still answer for Lima.
    wttr.always_answer(lambda request: wttr.error(500) if "Lima" in request.path else wttr.respond(request))
    services.model.play(calls, "Done.", [*calls, call("get_weather", city="Lima")], "Done.")

    unnamed, named = (json.loads(mcplings("ask", "Go", "--json", *more).stdout) for more in ([], ["--folder", "."]))

    assert [step["is_error"] for step in unnamed["trace"] if step["step"] == "call"] == [True, True, True, False]
    assert "--folder" in unnamed["trace"][-2]["text"] and not services.model.prompts[1].holds("private thought")
    assert [step["is_error"] for step in named["trace"] if step["step"] == "call"] == [False] * 4 + [True]
    assert services.model.prompts[3].holds("private thought")


def test_a_copy_of_the_default_policy_names_no_folder(monkeypatch):
    monkeypatch.syspath_prepend(KIT / "servers")
    from agent.connection import GATEWAY, folder_is_named

    Path("own.toml").write_text('folders.notes.root = "notes"')
    assert folder_is_named("own.toml") and not folder_is_named(str(GATEWAY / "default_policy.toml"))


def test_a_gateway_that_cannot_start_gives_its_reason():
    done = mcplings("ask", "Hello", "--quiet", "--policy", "missing.toml")
    _, message = done.stderr.splitlines()
    assert done.returncode == 1 and "gateway" in message and "missing.toml" in message


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_person_at_the_terminal_decides_each_risky_call(services, tmp_path):
    save_settings(services)
    services.model.play([call("send", to=name) for name in ("Ann", "Bo", "Cy")], "Done.")
    ours, theirs = os.openpty()
    with Backend() as backend, open(ours, "r+b", buffering=0) as terminal, open(theirs, "r+b", buffering=0) as tty:
        backend.add_tool("send", lambda _: "sent", to="string")
        policy = tmp_path / "policy.toml"
        policy.write_text(f'backends.b.url = "{backend.url}"\ntools.send = {{backend = "b", confirm = true}}', "utf-8")
        terminal.write(b"n\ny\n\n")
        command = [sys.executable, "-m", "mcplings", "ask", "Go", "--quiet", "--policy", policy]
        done = subprocess.run(command, stdin=tty, stderr=tty, stdout=subprocess.PIPE, timeout=PATIENT)
        os.set_blocking(ours, False)
        shown = b"".join(iter(lambda: terminal.read(4096), None)).decode()
    assert [each.arguments for each in backend.calls] == [{"to": "Bo"}]
    assert shown.count("Allow this?") == 3 and '"to": "Ann"' in shown
    assert done.stdout == b"Done.\n"
