"""The finished client of lesson 13, against the checks' misbehaving server and against the real weather server."""

import json
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest
from mcplings.course.catalog import KIT
from support import PATIENT

PROGRAM = KIT / "servers" / "wire_client.py"
CHECKS = KIT / "autograder" / "checks" / "visible"
Plan = runpy.run_path(str(CHECKS / "clients.py"))["Plan"]


@pytest.fixture
def wire(monkeypatch):
    monkeypatch.syspath_prepend(PROGRAM.parent)
    import wire_client

    return wire_client


@pytest.fixture
def connect(wire, tmp_path):
    def connect(plan, **options):
        (tmp_path / "plan.json").write_text(json.dumps(asdict(plan)), encoding="utf-8")
        command = [sys.executable, "-I", "-S", str(CHECKS / "mock_server.py"), str(tmp_path)]
        return wire.Client(command, **{"timeout": PATIENT, "probe_timeout": PATIENT} | options)

    return connect


def recorded(folder, kind):
    events = map(json.loads, (folder / "wire.jsonl").read_text("utf-8").splitlines())
    return [value for event, value in events if event == kind]


def methods_heard(folder):
    return [json.loads(line)["method"] for line in recorded(folder, "heard")]


def weather(client, city):
    return client.call_tool("get_weather", {"city": city})["content"][0]["text"]


def run(*words):
    return subprocess.run([sys.executable, PROGRAM, *words], capture_output=True, encoding="utf-8", timeout=PATIENT)


@pytest.mark.parametrize("fault", ["shuffle", "notifications", "noise", "stderr"])
def test_calls_at_once_get_their_own_replies(connect, fault):
    cities = ["Oslo", "Zürich\n東京", "Lima"]
    with connect(Plan(fault=fault, hold=3)) as client, ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda city: weather(client, city), cities)) == [f"Sunny in {city}" for city in cities]
    assert (client.version, client.server.returncode) == ("2026-07-28", 0)


@pytest.mark.parametrize(
    ("plan", "options"),
    [
        (Plan(probe_error=-32602, handshake="2024-11-05"), {}),
        (Plan(fault="silence"), {"probe_timeout": 0.05}),
    ],
)
def test_it_shakes_hands_with_a_legacy_server(connect, tmp_path, plan, options):
    with connect(plan, **options) as client:
        assert (client.version, weather(client, "Oslo")) == (plan.handshake, "Sunny in Oslo")
    assert methods_heard(tmp_path) == ["server/discover", "initialize", "notifications/initialized", "tools/call"]
    assert "_meta" not in recorded(tmp_path, "heard")[-1]


@pytest.mark.parametrize(
    "plan",
    [Plan(probe_error=-32022), Plan(versions=("2031-01-15",)), Plan(probe_error=-32601, handshake="2023-01-01")],
)
def test_no_version_in_common(wire, connect, plan):
    client = connect(plan)
    with pytest.raises(wire.WireError, match="2026-07-28|2023-01-01"), client:
        pass
    assert client.server.returncode == 0


def test_a_death_fails_the_open_calls_and_later_ones(wire, connect):
    with connect(Plan(fault="exit", hold=3)) as client, ThreadPoolExecutor(3) as pool:
        calls = [pool.submit(weather, client, city) for city in "ABC"]
        assert sorted(type(call.exception()).__name__ for call in calls) == ["NoneType", "WireError", "WireError"]
        with pytest.raises(wire.WireError, match="ended"):
            weather(client, "Oslo")


def test_a_late_call_is_cancelled_and_its_reply_is_not_the_next_ones(wire, connect, tmp_path):
    with connect(Plan(hold=2)) as client:
        client.timeout = 0.05
        with pytest.raises(wire.Silence):
            weather(client, "Oslo")
        client.timeout = PATIENT
        assert weather(client, "Lima") == "Sunny in Lima"
    assert methods_heard(tmp_path)[2] == "notifications/cancelled"


def test_only_named_variables_reach_the_server(connect, tmp_path, monkeypatch):
    monkeypatch.setenv("SERPER_API_KEY", "mine")
    monkeypatch.setenv("OPENAI_API_KEY", "not mine")
    with connect(Plan(variables=("SERPER_API_KEY", "OPENAI_API_KEY")), env=["SERPER_API_KEY"]) as client:
        assert [tool["name"] for tool in client.list_tools()] == ["get_weather"]
    assert recorded(tmp_path, "started") == [{"SERPER_API_KEY": "mine", "OPENAI_API_KEY": None}]


def test_a_server_that_neither_reads_nor_leaves_is_ended(wire, monkeypatch):
    monkeypatch.setattr(wire, "EXIT_SECONDS", 0.05)
    client = wire.Client([sys.executable, "-c", "import time; time.sleep(600)"], timeout=0.05)
    with pytest.raises(wire.Silence):
        client.call_tool("get_weather", {"city": "x" * 1_000_000})
    client.close()
    assert client.server.returncode not in (None, 0)


def test_the_weather_server_even_when_it_starts_after_the_probe_has_run_out(wire, services, monkeypatch):
    monkeypatch.setenv("WTTR_URL", services.wttr.url)
    monkeypatch.setenv("UPSTREAM_TIMEOUT", str(PATIENT))
    command = [sys.executable, str(KIT / "servers" / "weather_search.py")]
    with wire.Client(command, ["WTTR_URL", "UPSTREAM_TIMEOUT"], PATIENT, probe_timeout=0.001) as client:
        assert client.call_tool("get_weather", {"city": "Oslo"})["structuredContent"]["location"] == "Oslo, Norway"
        with pytest.raises(wire.Refusal, match="-32602"):
            client.request("resources/read", {"uri": "weather://nothing"})


def test_the_command_line(tmp_path):
    (tmp_path / "plan.json").write_text(json.dumps(asdict(Plan())), encoding="utf-8")
    server = ["--", sys.executable, CHECKS / "mock_server.py", tmp_path]
    done = run("--call", "get_weather", "--arguments", '{"city": "Oslo"}', "--trace", *server)
    assert (done.returncode, json.loads(done.stdout)["content"][0]["text"]) == (0, "Sunny in Oslo")
    assert [line[0] for line in done.stderr.splitlines()] == list("><><")
    for words, status, said in [
        (["--call", "nothing", *server], 1, "error -32602"),
        (["--arguments", "[]", *server], 2, "JSON object"),
        ([tmp_path / "absent"], 1, "could not be started"),
    ]:
        done = run(*words)
        assert (done.returncode, done.stdout) == (status, "")
        assert said in done.stderr and "Traceback" not in done.stderr
