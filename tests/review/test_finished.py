"""Our own servers have nothing to find. To have another reviewed, add a line to one of the two lists."""

import os
import socket
import subprocess
import sys
from contextlib import suppress

import pytest
from mcplings.course.catalog import KIT
from mcplings.review.text import as_text
from support import free_port, wait_for

OVER_STDIO = [
    "weather_search",
    "charts",
    "project_tools",
    "reading_tools",
    "files_terminal",
    "gateway",
    "weather_station",
    "sampling_roots",
    "orders --sample",
]
OVER_HTTP = [
    "weather_http.py --no-auth --port {port}",
    "orders --sample --http --no-auth --port {port}",
    "orders --sample --http --port {port} --public-url {site} --issuer {issuer} --jwks-url {issuer}/jwks",
]


@pytest.fixture
def env(services, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (root := tmp_path / "root").mkdir()
    places = {"WORKSPACE_ROOT": str(root), "GATEWAY_STATE": str(tmp_path / "state.db")}
    quick = {"RETRY_PAUSE": "0.01", "SSL_CERT_DIR": str(root), "FASTMCP_CHECK_FOR_UPDATES": "off"}
    return services.env | places | quick | {"no_proxy": "*"}


@pytest.mark.parametrize("line", OVER_STDIO)
def test_a_finished_server_has_no_finding(line, look, env):
    review = look(line, env=env)
    assert review.protocol and review.findings == [], as_text(review)


@pytest.mark.parametrize("line", OVER_HTTP)
def test_a_finished_http_server_has_no_finding(line, look, env, services):
    port, issuer = free_port(), services.issuer
    site = f"http://127.0.0.1:{port}"
    name, *args = line.format(port=port, site=site, issuer=issuer.url).split()
    headers = {"Authorization": f"Bearer {issuer.token(f'{site}/mcp', 'orders')}"} if "--issuer" in args else {}

    def listening():
        assert server.poll() is None
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([sys.executable, KIT / "servers" / name, *args], env=os.environ | env) as server:
        try:
            wait_for(listening)
            review = look(f"{site}/mcp", headers=headers)
        finally:
            server.kill()
    assert review.called and review.findings == [], as_text(review)
