"""Reviewing a URL: FastMCP over each transport, and a hand-made server that misbehaves."""

import json
import runpy
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Annotated

import pytest
import uvicorn
from fastmcp import FastMCP
from mcplings.base.errors import UsageError
from pydantic import Field
from support import free_port, wait_for

PLAIN = runpy.run_path(str(Path(__file__).with_name("plain.py")))
TOKEN = "t0ken-of-the-test"


@contextmanager
def fastmcp(transport):
    mcp = FastMCP("lows")
    City = Annotated[str, Field(description="A city, such as 'Oslo'", json_schema_extra={"x-mcp-header": "City"})]

    @mcp.tool(annotations={"readOnlyHint": True})
    def get_low(city: City) -> dict:
        """The lowest temperature."""
        return {"low": 3} if city == "Oslo" else {"error": "not found"}

    @mcp.tool(annotations={"readOnlyHint": True})
    def get_high(city: City) -> int:
        """The highest temperature."""
        return {"Oslo": 9}[city]

    @mcp.resource("lows://{city}")
    def low(city: str) -> str:
        return {"Oslo": "3"}[city]

    with socket.create_server(("127.0.0.1", 0)) as listener:
        app = mcp.http_app(path="/mcp", transport=transport, host_origin_protection=True)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_for(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def by_hand(on_call=None):
    """The sound server behind a token. `on_call` takes the handler, and answers tools/call in its place."""
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def begin(self, status, kind="application/json"):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.end_headers()

        def do_POST(self):
            self.over, self.asked = over, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path != "/mcp" or self.headers["Origin"]:
                self.send_error(403 if self.path == "/mcp" else 404)
            elif self.headers["Authorization"] != f"Bearer {TOKEN}":
                self.send_response(401)
                self.send_header("WWW-Authenticate", "Bearer")
                self.end_headers()
            elif "id" not in self.asked:
                self.begin(202)
            elif on_call and self.asked["method"] == "tools/call":
                with suppress(OSError):
                    on_call(self)
            else:
                self.begin(200)
                self.wfile.write(json.dumps(PLAIN["reply"](self.asked)).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/mcp"
        finally:
            over.set()
            server.shutdown()


@pytest.mark.parametrize(
    ("transport", "mode", "protocol"),
    [("http", None, "2025-11-25"), ("http", "modern", "2026-07-28"), ("sse", None, "2025-11-25")],
)
def test_fastmcp_over_http(look, transport, mode, protocol):
    with fastmcp(transport) as url:
        review = look(url, mode=mode)
    found = [(finding.rule, finding.tool) for finding in review.findings]
    assert found == [
        ("error-as-success", "get_low"),
        ("uncaught-exception", "get_high"),
        ("resource-fails", "lows://{city}"),
    ]
    assert (review.protocol, review.notes) == (protocol, [])


def stalls(handler):
    handler.over.wait()


def hangs_up(handler):
    handler.begin(200, "text/event-stream")


def floods(kind, piece):
    def flood(handler):
        handler.begin(200, kind)
        while True:
            handler.wfile.write(piece * 1000)

    return flood


def tells_the_token(handler):
    error = {"code": -32603, "message": f"{handler.headers['Authorization']} has expired"}
    handler.begin(500)
    handler.wfile.write(json.dumps({"jsonrpc": "2.0", "id": handler.asked["id"], "error": error}).encode())


@pytest.mark.parametrize(
    ("on_call", "rules"),
    [
        (None, []),
        (stalls, ["hang"]),
        (hangs_up, ["crash"]),
        (floods("application/json", b" " * 100), ["flood"]),
        (floods("text/event-stream", b": " + b"x" * 9999 + b"\n"), ["flood"]),
        (tells_the_token, ["leaked-secret"]),
    ],
)
def test_a_url_that_misbehaves(look, on_call, rules):
    with by_hand(on_call) as url:
        review = look(
            url, headers={"Authorization": f"Bearer {TOKEN}"}, **({"seconds": 3} if on_call is stalls else {})
        )
    assert [finding.rule for finding in review.findings] == rules
    assert TOKEN not in json.dumps(review.to_json())


def test_a_missing_token_is_wrong_use_and_a_wrong_address_is_a_finding(look):
    with by_hand() as url:
        with pytest.raises(UsageError, match="401 Unauthorized.*--header"):
            look(url)
        (wrong_path,) = look(f"{url}x").findings
    assert wrong_path.rule == "no-start" and "404" in wrong_path.evidence

    review = look(f"http://ann:hunter22@127.0.0.1:{free_port()}/mcp?api_key=abcd1234")
    assert [finding.message for finding in review.findings] == ["The server could not be reached."]
    assert "hunter22" not in str(review) and "abcd1234" not in str(review)
