"""The finished servers of lessons 14 and 15: the course's own checks, and then what they do beyond them."""

import runpy
import sys
from random import Random

import mcp_types as T
import pytest
from fastmcp import Client
from mcp import MCPError
from mcplings.course.catalog import KIT
from mcplings.verdict.text import as_text
from support import PATIENT

pytestmark = pytest.mark.anyio

SERVERS = KIT / "servers"
STATION, BORROWER = SERVERS / "weather_station.py", SERVERS / "sampling_roots.py"
PROGRAM_OF = dict.fromkeys(["resources", "resource_templates", "prompts"], STATION)
PROGRAM_OF |= dict.fromkeys(["sampling", "roots"], BORROWER)
each_era = pytest.mark.parametrize("mode", ["auto", "legacy"])


@pytest.fixture
def connect(services, monkeypatch, tmp_path):
    """A client of a newly loaded server. No .env of a developer's is read."""
    monkeypatch.setattr("dotenv.load_dotenv", lambda **_: False)
    monkeypatch.syspath_prepend(SERVERS)
    usual = {"UPSTREAM_TIMEOUT": str(PATIENT), "WORKSPACE_ROOT": str(tmp_path), "SSL_CERT_DIR": str(tmp_path)}
    for name, value in (services.env | usual | {"no_proxy": "*"}).items():
        monkeypatch.setenv(name, value)
    sys.modules.pop("weather_search", None)
    yield lambda program, **host: Client(runpy.run_path(str(program))["mcp"], **host)
    sys.modules.pop("weather_search", None)


async def error_of(client, path):
    result = await client.call_tool("read_file", {"path": str(path)}, raise_on_error=False)
    assert result.is_error
    return result.content[0].text


@pytest.mark.parametrize("exercise", PROGRAM_OF)
def test_it_passes_the_exercise(grader, course, exercise):
    source = (
        "import dotenv, runpy, sys\n"
        "dotenv.load_dotenv = lambda **_: False\n"
        f"sys.path.insert(0, {str(SERVERS)!r})\n"
        f"runpy.run_path({str(PROGRAM_OF[exercise])!r}, run_name='__main__')\n"
    )
    report = grader.grade(course.exercise(exercise), source, 4711)
    assert report.passed, as_text(report)


@each_era
async def test_the_station_has_the_weather_tools_and_suggests_arguments(connect, tmp_path, mode):
    async def suggested(name, value):
        return (await client.complete(T.PromptReference(name="what-to-wear"), {"name": name, "value": value})).values

    async with connect(STATION, mode=mode) as client:
        assert (await client.call_tool("get_weather", {"city": "Oslo"})).data.location == "Oslo, Norway"
        assert "Lima for 6 hours" in str(await client.get_prompt("what-to-wear", {"city": "Lima", "hours": "6"}))
        assert await suggested("city", "") == []
        (tmp_path / "cities.txt").write_bytes("\ufeffSão Paulo\r\nOslo\r\n".encode())
        assert (await suggested("city", "s"), await suggested("units", "F")) == (["São Paulo"], ["fahrenheit"])


async def test_the_station_names_what_is_wrong_with_a_file(connect, tmp_path, monkeypatch):
    async with connect(STATION) as client:
        for uri, name, data, said in [
            ("station://notes", "notes.md", b"\xff", "not UTF-8"),
            ("station://map", "map.png", bytes(5_000_001), "larger than"),
            ("station://devices", "readings.json", b'{"roof": "warm"}', "object of numbers"),
        ]:
            (tmp_path / name).write_bytes(data)
            with pytest.raises(MCPError, match=said):
                await client.read_resource(uri)
        for path in ("a\0.py", "x" * 9000):
            with pytest.raises(MCPError, match="has no file"):
                await client.get_prompt("analyze-project", {"path": path})
        monkeypatch.delenv("WORKSPACE_ROOT")
        with pytest.raises(MCPError, match="WORKSPACE_ROOT is not set"):
            await client.read_resource("station://notes")


async def test_a_huge_and_garbled_log_gives_its_end(connect, tmp_path):
    (tmp_path / "app.py").touch()
    (tmp_path / "app.log").write_bytes(b"old\n" * 2_000_000 + b"\xff\nlast\n")
    async with connect(STATION) as client:
        prompt = await client.get_prompt("analyze-project", {"path": "app.py", "lines": "2"})
    assert prompt.messages[1].content.resource.text == "\ufffd\nlast"


@each_era
async def test_several_blocks_are_joined_and_no_hits_need_no_model(connect, services, mode):
    def model(messages, params, context):
        blocks = [T.TextContent(text="One."), T.TextContent(text="Two.")]
        return T.CreateMessageResultWithTools(role="assistant", model="scripted", content=blocks)

    services.serper.plant(Random(1), "nothing", hits=0)
    async with connect(BORROWER, mode=mode, sampling_handler=model) as client:
        for query, summary in [("python", "One.\nTwo."), ("nothing", None)]:
            assert (await client.call_tool("summarize_search", {"query": query})).data.summary == summary


async def test_a_summary_that_was_cut_off_is_left_out(connect):
    def model(*_):
        cut = T.TextContent(text="Python is not")
        return T.CreateMessageResult(role="assistant", model="scripted", content=cut, stop_reason="maxTokens")

    async with connect(BORROWER, sampling_handler=model) as client:
        assert (await client.call_tool("summarize_search", {"query": "python"})).data.summary is None


async def test_read_file_names_what_is_wrong(connect, tmp_path):
    (tmp_path / "binary").write_bytes(b"\xff")
    (tmp_path / "large").write_bytes(bytes(1_000_001))
    async with connect(BORROWER, roots=[tmp_path.as_uri()]) as client:
        assert "absolute" in await error_of(client, "binary")
        assert "not UTF-8" in await error_of(client, tmp_path / "binary")
        assert "larger than" in await error_of(client, tmp_path / "large")
        assert "path" in await error_of(client, tmp_path / "a\0")


async def test_read_file_fails_closed(connect, tmp_path, monkeypatch):
    def refuse(context):
        raise PermissionError

    (tmp_path / "notes").touch()
    elsewhere = tmp_path.as_uri().replace("file://", "file://other.example")
    async with connect(BORROWER, roots=[elsewhere]) as client:
        assert "outside" in await error_of(client, tmp_path / "notes")
    async with connect(BORROWER, mode="legacy", roots=refuse) as client:
        assert "did not say" in await error_of(client, tmp_path / "notes")
    monkeypatch.delenv("WORKSPACE_ROOT")
    async with connect(BORROWER) as client:
        assert "WORKSPACE_ROOT is not set" in await error_of(client, tmp_path / "notes")
