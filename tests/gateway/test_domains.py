"""A URL is judged by its parsed host, on every hop. Only loopback servers are ever contacted."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import anyio
import httpx
import pytest
from gateway import egress
from gateway.call import Refusal
from gateway.guardrails.domains import Sites, check
from hypothesis import given
from hypothesis import strategies as st

from .support import PLAIN_BACKEND, gateway, seeded, text

SITES = Sites(hosts=["good.test", "*.wiki.test", "api.test:8443"])


@pytest.mark.parametrize(
    "url",
    [
        *(
            "https://good.test.bad.test",
            "https://notgood.test",
            "https://sub.good.test",
            "https://badwiki.test",
        ),
        *("https://good.test@bad.test", "https://bad.test\\@good.test", "https://bad.test/good.test"),
        *("https://bad.test#.wiki.test", "https://bad.test%2f.wiki.test", "https://wiki.test", "https://[x"),
        *("http://good.test", "ftp://good.test", "good.test", "//good.test", " https://good.test"),
        *("https://good.test:8443", "https://api.test", "https://good.test:x", "https://gооd.test"),
        *("https://go\nod.test", "https://good.test..", "https://good.test:0"),
    ],
)
def test_refused(url):
    with pytest.raises(Refusal):
        check(url, SITES)


def test_allowed():
    assert check("HTTPS://Good.Test./a?b=c@d#e", SITES) == ("good.test", 443)
    assert check("https://en.m.wiki.test:443/東京", SITES) == ("en.m.wiki.test", 443)
    assert check("https://api.test:8443", SITES) == ("api.test", 8443)


PIECES = st.sampled_from(["bad.test", "x", ".", "@", ":", ":443", "/", "\\", "#", "?", "%2e", "\t", "[", "。", ""])


@seeded
@given(
    st.lists(PIECES, max_size=2),
    st.sampled_from(["good.test", "GOOD.test", "a.wiki.test"]),
    st.lists(PIECES, max_size=3),
)
def test_another_parser_finds_the_same_host(before, host, after):
    url = "".join(["https://", *before, host, *after])
    try:
        allowed, port = check(url, SITES)
    except Refusal:
        assert before or after[:1] not in ([], ["/"]) or {"\\", "\t"} & set(after)
    else:
        assert allowed == "good.test" or allowed.endswith(".wiki.test")
        assert (httpx.URL(url).host.removesuffix("."), httpx.URL(url).port or 443) == (allowed, port)


@contextmanager
def site():
    """Yield its host:port and the paths that it was asked for. /to/URL redirects to URL."""
    hits = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            hits.append(self.path)
            self.send_response(302 if self.path.startswith("/to/") else 200)
            self.send_header("Location", self.path.removeprefix("/to/"))
            self.end_headers()
            self.wfile.write(b"page")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", hits
        server.shutdown()


@pytest.mark.anyio
async def test_a_redirect_cannot_leave_the_list(workspace):
    with site() as (good, _), site() as (other, other_hits):
        async with gateway(
            workspace,
            act={"urls": {"text": "s"}},
            sites={"s": {"hosts": [good], "schemes": ["http"]}},
            backends={"b": {"command": PLAIN_BACKEND, "egress": "s"}},
        ) as client:
            stays, leaves = [
                await client.call_tool("act", {"do": "fetch", "text": f"http://{good}/to/http://{host}/a"})
                for host in (good, other)
            ]
    assert (text(stays), "403" in text(leaves), other_hits) == ("page", True, [])


@pytest.mark.anyio
async def test_a_tunnel_opens_only_to_a_listed_host():
    with site() as (good, good_hits), site() as (other, other_hits):
        async with egress.proxy(Sites(hosts=[good])) as env:
            for host, status in ((other, b"403"), (good, b"200")):
                async with await anyio.connect_tcp("127.0.0.1", httpx.URL(env["https_proxy"]).port) as stream:
                    await stream.send(f"CONNECT {host} HTTP/1.1\r\n\r\nGET /a HTTP/1.0\r\n\r\n".encode())
                    assert b"".join([chunk async for chunk in stream]).split()[1] == status
    assert (good_hits, other_hits) == (["/a"], [])
