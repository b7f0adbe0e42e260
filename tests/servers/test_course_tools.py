"""The finished servers of lessons 7 to 9: the course's own checks, and then what they do beyond them."""

import gzip
import runpy
import socket
import subprocess
import sys
from random import Random

import pytest
from fastmcp import Client
from mcplings.course.catalog import KIT
from mcplings.standins import Reply
from mcplings.standins.web import Web
from mcplings.verdict.text import as_text
from support import PATIENT

pytestmark = pytest.mark.anyio

SERVERS = KIT / "servers"
EXERCISES = {
    "charts": ["analyze_data", "forecast_chart"],
    "project_tools": ["git_log", "project_status", "delete_file"],
    "reading_tools": ["lookup_word", "translate_text", "summarize_url"],
}
PROGRAM_OF = {tool: SERVERS / f"{name}.py" for name, tools in EXERCISES.items() for tool in tools}


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


@pytest.fixture
def call(services, monkeypatch, root):
    """Calls a tool of a newly loaded server. No .env of a developer's is read."""
    monkeypatch.setattr("dotenv.load_dotenv", lambda **_: False)
    monkeypatch.syspath_prepend(SERVERS)
    usual = {"UPSTREAM_TIMEOUT": str(PATIENT), "WORKSPACE_ROOT": str(root), "TRANSLATE_API_KEY": ""}
    for name, value in (services.env | usual | {"no_proxy": "*", "SSL_CERT_DIR": str(root)}).items():
        monkeypatch.setenv(name, value)

    def forget():
        for module in ("weather_search", "_public_web"):
            sys.modules.pop(module, None)

    async def call(tool, **arguments):
        forget()
        async with Client(runpy.run_path(str(PROGRAM_OF[tool]))["mcp"]) as client:
            return await client.call_tool(tool, arguments, raise_on_error=False)

    yield call
    forget()


def error_in(result):
    assert result.is_error
    return result.content[0].text


@pytest.mark.parametrize("exercise", PROGRAM_OF)
def test_it_passes_the_exercise(grader, course, exercise):
    source = (
        "import dotenv, runpy, sys\n"
        "dotenv.load_dotenv = lambda **_: False\n"
        f"sys.path.insert(0, {str(SERVERS)!r})\n"
        f"runpy.run_path({str(PROGRAM_OF[exercise])!r}, run_name='__main__')\n"
        "# Named so that the grader loads them only once: matplotlib, bs4\n"
    )
    report = grader.grade(course.exercise(exercise), source, 4711)
    assert report.passed, as_text(report)


@pytest.mark.parametrize(("data", "text"), [([1e100, 1e100], "mean 1e+100"), ([1e-7, 3e-7], "mean 2e-07")])
async def test_extreme_numbers_keep_their_digits(call, data, text):
    assert text in (await call("analyze_data", data=data)).content[0].text


@pytest.mark.parametrize("data", [["nan"], ["inf"], [1e308, 1e308]])
async def test_numbers_that_cannot_be_drawn_are_refused(call, data):
    assert "less than or equal" in error_in(await call("analyze_data", data=data))


async def test_a_forecast_is_never_of_another_city(call):
    assert "not a city name" in error_in(await call("forecast_chart", city="LA"))


async def test_git_log_does_not_look_above_the_workspace(call, root):
    subprocess.run(["git", "init", "--quiet", root.parent], check=True)
    assert "not a git repository" in error_in(await call("git_log"))


@pytest.mark.parametrize(
    ("variable", "tool", "arguments"),
    [
        ("WORKSPACE_ROOT", "git_log", {}),
        ("WORKSPACE_ROOT", "delete_file", {"filepath": "a.txt"}),
        ("PROJECTS_URL", "project_status", {"project_id": "weather-app"}),
    ],
)
async def test_a_missing_setting_is_named(call, monkeypatch, root, variable, tool, arguments):
    monkeypatch.chdir(root)
    monkeypatch.delenv(variable)
    assert variable in error_in(await call(tool, **arguments))


async def test_a_project_id_cannot_climb_the_url(call, services):
    assert "not a project" in error_in(await call("project_status", project_id=".."))
    assert not services.projects.requests


async def test_a_part_of_the_wrong_shape_is_unavailable(call, services):
    services.projects.plant(Random(1), "odd")["budget"] = {"total": "plenty"}
    assert (await call("project_status", project_id="odd")).structured_content["unavailable"] == ["budget"]


@pytest.mark.skipif(sys.platform == "win32", reason="symbolic links need a privilege")
async def test_deleting_a_link_keeps_its_target(call, root):
    (root / "kept.txt").touch()
    (root / "link.txt").symlink_to("kept.txt")
    await call("delete_file", filepath="link.txt")
    assert [path.name for path in root.iterdir()] == ["kept.txt"]


@pytest.mark.skipif(sys.platform == "win32", reason="symbolic links need a privilege")
async def test_a_loop_of_links_does_not_hide_a_way_out(call, root, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (root / "kept.txt").touch()
    (outside / "link.txt").symlink_to(root / "kept.txt")
    (root / "loop").symlink_to("loop")
    (root / "onward").symlink_to(outside)
    assert "outside" in error_in(await call("delete_file", filepath="loop/../onward/link.txt"))
    assert (outside / "link.txt").is_symlink()


@pytest.mark.parametrize(("filepath", "why"), [(".git/HEAD", "git"), ("..", "outside"), ("a" * 300, "too long")])
async def test_delete_file_refuses(call, root, filepath, why):
    (root / ".git").mkdir()
    (root / ".git/HEAD").touch()
    assert why in error_in(await call("delete_file", filepath=filepath))
    assert (root / ".git/HEAD").exists()


async def test_the_translators_key_is_sent_and_never_shown(call, services, monkeypatch):
    monkeypatch.setenv("TRANSLATE_API_KEY", "secret-key")
    services.translate.script(Reply.json({"error": "Invalid API key secret-key"}, 403))
    error = error_in(await call("translate_text", text="Hello", target_language="es"))
    assert services.translate.requests[0].json["api_key"] == "secret-key"
    assert "TRANSLATE_API_KEY" in error and "secret-key" not in error


@pytest.fixture
def private():
    """A second site of the test's own, which WEB_URL does not name."""
    with Web() as site:
        yield site


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]"])
async def test_a_private_site_gets_no_request(call, services, private, host):
    url = f"{private.url}/monsoon".replace("127.0.0.1", host)
    for address in (url, services.web.redirect(url)):
        assert "private address" in error_in(await call("summarize_url", url=address))
    assert not private.requests


def test_which_addresses_are_public(call):
    """Arithmetic only: nothing is looked up, and nothing is sent."""
    is_public = runpy.run_path(str(SERVERS / "_public_web.py"))["is_public"]
    private = ["10.1.2.3", "192.168.0.9", "100.64.0.9", "0.0.0.0", "224.0.0.9", "::1", "fe80::9", "fd12::9", "fec0::9"]
    wrapped = ["::ffff:10.1.2.3", "64:ff9b::10.1.2.3", "2002:a01:203::", "::10.1.2.3"]
    public = ["11.1.2.3", "2a00::9", "64:ff9b::11.1.2.3"]
    assert list(filter(is_public, private + wrapped + public)) == public


async def test_a_name_is_looked_up_once_and_sent_as_the_host(call, services, monkeypatch):
    lookups, real = [], socket.getaddrinfo

    def to_loopback(host, *args, **options):
        lookups.append(host)
        return real("127.0.0.1", *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", to_loopback)
    site = services.web.url.replace("127.0.0.1", "localhost")
    monkeypatch.setenv("WEB_URL", site)
    assert (await call("summarize_url", url=f"{site}/mcp")).structured_content["url"] == f"{site}/mcp"
    assert lookups == [b"localhost"]
    assert services.web.requests[0].headers["Host"] == site.removeprefix("http://")


async def test_a_proxy_is_not_bypassed(call, services, private, monkeypatch):
    monkeypatch.setenv("no_proxy", "nothing.invalid")
    monkeypatch.setenv("http_proxy", private.url)
    await call("summarize_url", url=f"{services.web.url}/mcp")
    assert [request.target for request in private.requests] == [f"{services.web.url}/mcp"]
    assert not services.web.requests


async def test_ten_redirects_are_followed_and_eleven_are_not(call, services):
    url = f"{services.web.url}/mcp"
    for _ in range(10):
        url = services.web.redirect(url)
    assert (await call("summarize_url", url=url)).structured_content["title"] == "What is MCP?"
    assert "more than 10" in error_in(await call("summarize_url", url=services.web.redirect(url)))


@pytest.mark.parametrize(("layers", "why"), [(1, "larger than"), (2, "compressed")])
async def test_the_limit_holds_for_a_compressed_page(call, services, layers, why):
    body = b" " * 3_000_000
    for _ in range(layers):
        body = gzip.compress(body)
    headers = {"Content-Type": "text/html", "Content-Encoding": ", ".join(["gzip"] * layers)}
    assert why in error_in(await call("summarize_url", url=services.web.serve(Reply(200, body, headers))))


@pytest.mark.parametrize("tag", ["time", "kbd", "ins", "q", "var"])
async def test_a_tag_inside_a_word_does_not_split_it(call, services, tag):
    url = services.web.file(f"<p>(<{tag}>noon</{tag}>)</p>".encode(), "text/html")
    assert (await call("summarize_url", url=url)).structured_content["summary"] == "(noon)"


async def test_one_huge_word_is_cut(call, services):
    page = services.web.plant(Random(1), "字" * 100_000)
    assert (await call("summarize_url", url=page.url)).structured_content["summary"] == "字" * 2000


@pytest.mark.parametrize("url", ["", "monsoon", "http://", "http://127.0.0.1:port"])
async def test_what_is_no_address_is_named_so(call, url):
    assert "web address" in error_in(await call("summarize_url", url=url))
