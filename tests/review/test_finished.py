"""Our own servers have nothing to find. A new file or package in servers/ is reviewed without being listed here."""

import pytest
from mcplings.course.catalog import KIT
from mcplings.review.text import as_text

SERVERS = KIT / "servers"
NOT_STDIO_SERVERS = {"agent"}
ARGUMENTS = {}
"""What a server needs on its command line to speak stdio, by name."""


def is_server(path):
    source = path.read_text(encoding="utf-8")
    return "FastMCP(" in source and "__main__" in source


PROGRAMS = [path for path in SERVERS.glob("[!_]*.py") if is_server(path)]
PROGRAMS += [path.parent for path in SERVERS.glob("*/__main__.py")]
NAMES = sorted({path.stem for path in PROGRAMS} - NOT_STDIO_SERVERS)


def test_the_servers_are_found():
    assert {"weather_search", "charts", "files_terminal", "gateway"} <= set(NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_a_finished_server_has_no_finding(name, look, services, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (root := tmp_path / "root").mkdir()
    env = {"WORKSPACE_ROOT": str(root), "GATEWAY_STATE": str(tmp_path / "state.db"), "no_proxy": "*"}
    env |= {"RETRY_PAUSE": "0.01", "SSL_CERT_DIR": str(root)}

    review = look(name, *ARGUMENTS.get(name, ()), env=services.env | env)

    assert review.protocol and review.findings == [], as_text(review)
