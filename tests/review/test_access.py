"""The Origin check and the refusals of a server at a URL."""

import json
import runpy
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

PLAIN = runpy.run_path(str(Path(__file__).with_name("plain.py")))
GOOD = "Bearer t0ken-of-the-test"
SOUND = {
    "foreign": 403,
    "none": 401,
    "wrong": 401,
    "open": (),
    "challenge": 'Bearer resource_metadata="{site}/metadata"',
    "metadata": {"resource": "{site}/mcp", "authorization_servers": ["https://issuer.example"]},
}


@contextmanager
def guarded(**changes):
    """Gives the URL, and the headers of each request for metadata. A status of 200 lets the caller in."""
    does, fetched = SOUND | changes, []

    class Handler(BaseHTTPRequestHandler):
        def answer(self, status, body=None):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            if status == 401 and does["challenge"]:
                self.send_header("WWW-Authenticate", does["challenge"].replace("{site}", site))
            self.end_headers()
            self.wfile.write(json.dumps(body).replace("{site}", site).encode() if body else b"")

        def do_GET(self):
            if self.path == "/metadata":
                fetched.append(self.headers)
            self.answer(200 if self.path == "/metadata" and does["metadata"] else 404, does["metadata"])

        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status = {GOOD: 200, None: does["none"]}.get(self.headers["Authorization"], does["wrong"])
            status = does["foreign"] if self.headers["Origin"] else 200 if asked["method"] in does["open"] else status
            if status != 200 or "id" not in asked:
                self.answer(202 if status == 200 else status)
            else:
                self.answer(200, PLAIN["reply"](asked))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        site = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"{site}/mcp", fetched
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("changes", "rule", "severity", "words"),
    [
        ({"foreign": 200}, "no-origin-check", "warning", "another site"),
        ({"wrong": 200}, "wrong-authorization", "error", "made up"),
        ({"none": 403}, "wrong-authorization", "warning", "no token gets 403"),
        ({"wrong": 500}, "wrong-authorization", "warning", "a wrong token gets 500"),
        ({"challenge": ""}, "wrong-authorization", "warning", "Bearer"),
        ({"metadata": None}, "wrong-authorization", "warning", "gets 404"),
        ({"metadata": {"resource": "{site}/mcp"}}, "wrong-authorization", "warning", "no issuer"),
        (
            {"metadata": SOUND["metadata"] | {"resource": "{site}/x"}},
            "wrong-authorization",
            "warning",
            "another server",
        ),
    ],
)
def test_a_wrong_reply_is_found(look, changes, rule, severity, words):
    with guarded(**changes) as (url, _):
        (finding,) = look(url, headers={"Authorization": GOOD}).findings
    assert (finding.rule, finding.severity) == (rule, severity) and words in finding.message


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"challenge": "Bearer"},
        {"none": 200, "wrong": 200},
        {"wrong": 429},
        {"open": ("initialize", "notifications/initialized")},
    ],
)
def test_a_sound_guard_has_no_finding(look, changes):
    with guarded(**changes) as (url, fetched):
        assert look(url, headers={"Authorization": GOOD}).findings == []
    assert not any(headers["Authorization"] for headers in fetched)


def test_no_origin_check_is_an_error_where_a_page_would_get_in(look):
    with guarded(foreign=200, none=200) as (url, _):
        assert [(finding.rule, finding.severity) for finding in look(url).findings] == [("no-origin-check", "error")]


def test_metadata_at_another_address_is_not_fetched(look):
    with guarded() as (other, fetched):
        challenge = f'Bearer resource_metadata="{other.replace("/mcp", "/metadata")}"'
        with guarded(challenge=challenge) as (url, _):
            review = look(url, headers={"Authorization": GOOD})
    assert (fetched, review.findings) == ([], []) and "was not fetched" in review.notes[0]
