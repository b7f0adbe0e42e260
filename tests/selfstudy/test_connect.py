"""`mcplings connect`, with a home folder of its own."""

import json
import os
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcplings.checking.backend import Backend
from mcplings.client.stdio import StdioSession
from mcplings.hosts.config import with_server
from mcplings.hosts.known import HOSTS
from mcplings.processes.child import spawn
from mcplings.processes.pipes import Pipes
from mcplings.standins import POINTED_HERE, available
from support import PATIENT, mcplings

ENTRY = {"command": "C:\\python.exe", "args": ["a // b"]}
COMMENTED = """// My servers, "quoted
{
\t"inputs": [], /* none } yet */
\t"servers": {
\t\t// The first
\t\t"docs": {"url": "http://localhost/*mcp*/,]",}, // trailing
\t},
}
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    ours = [name for kind in available().values() for name in (kind.url_variable, kind.key_variable) if name]
    for name in ("XDG_CONFIG_HOME", "APPDATA", "WORKSPACE_ROOT", POINTED_HERE, *ours):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


def config_of(host, data):
    path = HOSTS[host].config_path()
    path.parent.mkdir(parents=True)
    path.write_bytes(data)
    return path


def printed(*args, **env):
    result = mcplings("connect", "claude", *args, env=os.environ | env)
    (entry,) = json.loads(result.stdout)["mcpServers"].values()
    return entry, result


async def call_as_a_host(entry, folder, *calls):
    """With nothing but the entry: another folder, and the few variables that a host passes on."""
    from fastmcp import Client
    from fastmcp.client.transports import StdioTransport

    env = entry["env"] | {"FASTMCP_CHECK_FOR_UPDATES": "off"}
    transport = StdioTransport(entry["command"], entry["args"], env=env, cwd=str(folder), keep_alive=False)
    async with Client(transport) as client:
        return [(await client.call_tool(*call)).structured_content for call in calls]


@pytest.mark.anyio
async def test_on_request_a_host_gets_simulated_answers(workspace, home):
    result = mcplings("connect", "cursor", "--write", "--simulate")
    assert "Simulated: " in result.stdout and "weather" in result.stdout and "--live" in result.stdout
    entry = json.loads((home / ".cursor/mcp.json").read_bytes())["mcpServers"]["mcplings-weather_search"]
    assert "--simulate" in entry["args"] and entry["type"] == "stdio"
    weather, found = await call_as_a_host(
        entry, home, ("get_weather", {"city": "Mumbai"}), ("web_search", {"query": "latest AI news"})
    )
    assert weather["location"] == "Mumbai, India" and found["results"]


@pytest.mark.anyio
async def test_an_answer_gets_the_shells_settings_and_the_dotenvs(workspace, services, tmp_path):
    workspace.save_answer("search", workspace.course.exercise("search").solution)
    (workspace.root / ".env").write_bytes(f'\ufeffexport SERPER_API_KEY ="{services.serper.key}"\r\n'.encode())
    entry, result = printed("search", SERPER_URL=services.serper.url, OPENAI_API_KEY="unrelated")
    assert entry["env"] == {"SERPER_URL": services.serper.url}
    assert "Nothing is simulated" in result.stderr and services.serper.key not in result.stdout + result.stderr
    await call_as_a_host(entry, tmp_path, ("web_search", {"query": "owls"}))
    (request,) = services.serper.requests
    assert (request.headers["X-API-KEY"], request.json["q"]) == (services.serper.key, "owls")


def test_a_file_outside_a_workspace_gets_an_absolute_path(tmp_path, monkeypatch, home):
    monkeypatch.chdir(tmp_path)
    Path("my server.py").write_text("import os; os.environ['SERPER_API_KEY']", encoding="utf-8")
    entry, result = printed("my server.py", SERPER_API_KEY="zebra", SERPER_URL="http://a:zebra@127.0.0.1")
    assert Path(entry["command"]).is_absolute() and entry["args"][-2:] == ["serve", str(tmp_path / "my server.py")]
    assert "zebra" not in result.stdout + result.stderr and "SERPER_API_KEY is set only in this shell" in result.stderr
    assert not home.exists()
    missing = mcplings("connect", "claude", "other.py", "--write")
    assert missing.returncode == 2 and "other.py is not a Python file" in missing.stderr and not home.exists()


def test_a_host_gets_invented_data_only_on_request_or_where_there_is_no_other(workspace):
    entry, result = printed(WTTR_URL="http://127.0.0.1:1", **{POINTED_HERE: "1"})
    assert "--simulate" not in entry["args"] and entry["env"] == {} and "SERPER_API_KEY is not set" in result.stderr
    Path("projects.py").write_text(f"import os; os.environ['{available()['projects'].url_variable}']")
    for entry, _ in (printed("--simulate", SERPER_API_KEY="k"), printed("projects.py")):
        assert "--simulate" in entry["args"] and entry["env"] == {}
    assert "--simulate" not in printed("projects.py", "--live")[0]["args"]


def test_file_tools_are_kept_away_from_the_learners_work(workspace):
    entry, _ = printed("files_terminal")
    assert entry["env"]["WORKSPACE_ROOT"] == str(workspace.root / "files") and (workspace.root / "files").is_dir()


@pytest.mark.parametrize(
    ("system", "folder"),
    [("linux", ".config"), ("darwin", "Library/Application Support"), ("win32", "AppData/Roaming")],
)
def test_where_each_host_keeps_its_config(home, monkeypatch, system, folder):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        assert {name: host.config_path() for name, host in HOSTS.items()} == {
            "claude": home / folder / "Claude/claude_desktop_config.json",
            "vscode": home / folder / "Code/User/mcp.json",
            "cursor": home / ".cursor/mcp.json",
            "claude-code": Path.cwd() / ".mcp.json",
        }


def test_a_server_gets_the_stand_ins_of_a_module_that_it_imports(workspace):
    assert "Simulated: " in mcplings("connect", "cursor", "weather_station", "--simulate").stderr


def test_a_finished_program_that_is_no_stdio_server_is_refused(workspace):
    result = mcplings("connect", "cursor", "weather_http")
    assert result.returncode == 2 and "it listens on HTTP" in result.stderr


def test_claude_as_a_windows_package_has_its_own_folder(home):
    (folder := home / "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude").mkdir(parents=True)
    assert HOSTS["claude"].config_path().parent == folder


def test_write_keeps_every_comment_makes_a_backup_and_is_idempotent(workspace):
    before = COMMENTED.replace("\n", "\r\n").encode("utf-8-sig")
    path = config_of("vscode", before)
    assert "mcp.json.backup" in mcplings("connect", "vscode", "--write").stdout
    after = path.read_bytes().decode()
    start, end = after.index('\r\n\t\t"mcplings-'), after.index("\r\n\t\t// The first")
    assert after[:start] + after[end:] == before.decode("utf-8-sig")
    assert json.loads("{" + after[start : end - 1] + "}")["mcplings-weather_search"]["type"] == "stdio"
    assert mcplings("connect", "vscode", "--write").returncode == 0
    assert {each.name: each.read_bytes() for each in path.parent.iterdir()} == {
        "mcp.json": after.encode(),
        "mcp.json.backup": before,
    }


@pytest.mark.skipif(sys.platform == "win32", reason="links and modes")
def test_a_private_linked_config_stays_private_and_linked(workspace, tmp_path):
    (real := tmp_path / "dotfiles.json").write_bytes(b"{}")
    real.chmod(0o600)
    (link := tmp_path / "mcp.json").symlink_to(real)
    assert mcplings("connect", "cursor", "--write", "--config", link).returncode == 0
    assert link.is_symlink() and b"mcplings-weather_search" in real.read_bytes()
    assert {path.stat().st_mode & 0o777 for path in (real, tmp_path / "mcp.json.backup")} == {0o600}


@pytest.mark.parametrize(
    ("host", "data", "says"),
    [
        ("claude", b'{"mcpServers": {\n"a": {} "b": {}}}', "line 2"),
        ("claude", b"// a comment\n{}", "line 1"),
        ("cursor", b'{"mcpServers": ["a"]}', "an object of servers"),
        ("cursor", b"[]", "an object"),
        ("vscode", b"{}\n/* never closed", "line 2"),
        ("vscode", b"[" * 100_000, "does not parse"),
        ("vscode", "{}".encode("utf-16"), "not UTF-8"),
    ],
    ids=range(7),
)
def test_a_config_that_does_not_parse_is_left_alone(workspace, host, data, says):
    path = config_of(host, data)
    result = mcplings("connect", host, "--write")
    assert result.returncode == 2 and says in result.stderr and str(path) in result.stderr
    assert [each.read_bytes() for each in path.parent.iterdir()] == [data]


words = st.text('ab"\\/*{},: é', max_size=4) | st.sampled_from(["servers", "ours"])
values = st.recursive(st.none() | st.integers() | words, lambda inner: st.dictionaries(words, inner, max_size=3))
objects = st.dictionaries(words, values, max_size=3)


@given(objects, st.none() | objects, st.sampled_from([None, 2, "\t"]))
def test_splicing_gives_what_merging_the_data_would(others, servers, indent):
    others.pop("servers", None)
    config = others if servers is None else {**others, "servers": servers}
    merged = with_server(HOSTS["vscode"], json.dumps(config, indent=indent), "ours", ENTRY)
    assert json.loads(merged) == {**others, "servers": {**(servers or {}), "ours": ENTRY}}


def test_claude_code_gets_a_url_in_this_folders_file(workspace):
    assert mcplings("connect", "claude-code", "http://127.0.0.1:8000/mcp", "--write").returncode == 0
    assert json.loads(Path(".mcp.json").read_bytes()) == {
        "mcpServers": {"mcplings-127-0-0-1-8000": {"type": "http", "url": "http://127.0.0.1:8000/mcp"}}
    }


def test_claude_desktop_reaches_a_url_through_a_command(tmp_path):
    with Backend() as backend:
        backend.add_tool("add", lambda arguments: "3")
        entry, _ = printed(backend.url)
        process = Pipes(spawn([entry["command"], *entry["args"]], tmp_path, os.environ | entry["env"]))
        try:
            session = StdioSession(process, seconds=PATIENT)
            session.open("legacy")
            assert session.request("tools/call", {"name": "add"})["result"]["content"][0]["text"] == "3"
        finally:
            process.stop()


@pytest.mark.parametrize("url", ["ftp://127.0.0.1/mcp", "http://", "http://me:hunter2@127.0.0.1", "http://[::1:80"])
def test_a_url_that_no_host_can_use_is_refused(url):
    result = mcplings("connect", "cursor", url)
    assert result.returncode == 2 and "hunter2" not in result.stderr


def test_claude_desktop_is_to_be_quit_only_for_its_own_file(workspace):
    assert "Quit Claude Desktop before" in printed()[1].stderr
    assert "Quit Claude Desktop before" in mcplings("connect", "claude", "--write").stdout
    assert "Claude Desktop" not in mcplings("connect", "claude", "--config", "servers.json", "--write").stdout
