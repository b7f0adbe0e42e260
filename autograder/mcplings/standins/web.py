"""A small web site, on which a check or a lesson can plant pages, redirects, files and bodies that are too big."""

import itertools
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from random import Random

from mcplings.standins._places import coined
from mcplings.standins.base import Reply, Request, Responder, StandIn

# An endless body slows to a drip here, so a program that keeps all it reads cannot fill the machine.
FLOOD_BYTES = 48_000_000
DRIP_SECONDS = 0.05
FILLER = b"<p>" + b"And so on. " * 5800 + b"</p>\n"

ARTICLES = {
    "/monsoon": (
        "How the monsoon works",
        "In summer the land heats faster than the sea. Warm air rises over India, and moist air flows in below it.",
        "The rains reach Kerala around the first of June, and Mumbai about ten days later.",
    ),
    "/mcp": (
        "What is MCP?",
        "The Model Context Protocol connects AI applications to tools and data.",
        "A host starts one client for each server, and they exchange JSON-RPC messages.",
    ),
}


@dataclass(frozen=True)
class Page:
    url: str
    title: str
    paragraphs: tuple[str, ...]
    script: str
    """A word that stands only in the page's <script>, where no reader sees it."""
    style: str
    """Likewise, in its <style>."""


@dataclass
class Download:
    url: str = ""
    sent: int = 0
    """Bytes handed to the network, over all requests. Some megabytes of them may wait unread in its buffers."""


def html(title: str, paragraphs: Sequence[str], script: str = "visit", style: str = "article") -> str:
    """A page as sites write them, with code and styling beside the words."""
    body = "\n".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    return (
        f"<!doctype html>\n<html>\n<head>\n<title>{escape(title)}</title>\n"
        f"<style>.{style} {{ margin: 2em }}</style>\n</head>\n"
        f'<body>\n<script>track("{script}");</script>\n<main>\n{body}\n</main>\n</body>\n</html>\n'
    )


class Web(StandIn):
    """Every method that plants something takes a `path`, and makes one up without it."""

    name = "web"
    title = "web pages"
    url_variable = "WEB_URL"

    def __init__(self) -> None:
        self._numbers = itertools.count(1)  # Never reset, so a program's cache cannot confuse two pages.
        self._forgotten = threading.Event()
        super().__init__()

    def reset(self) -> None:
        super().reset()
        self._forgotten.set()
        self._forgotten = threading.Event()
        self.routes: dict[str, Reply | Responder] = {
            path: Reply.text(html(title, paragraphs), kind="text/html")
            for path, (title, *paragraphs) in ARTICLES.items()
        }

    def serve(self, reply: Reply | Responder, path: str | None = None) -> str:
        """Give this reply at a path, whatever the query. Returns its URL."""
        path = path or f"/page-{next(self._numbers)}"
        self.routes[path] = reply
        return self.url + path

    def plant(
        self, rng: Random, *paragraphs: str, title: str | None = None, path: str | None = None, charset: str = "utf-8"
    ) -> Page:
        """An HTML page. Its title and paragraphs are invented unless they are given."""
        title = f"{coined(rng).title()} {coined(rng)}" if title is None else title
        paragraphs = paragraphs or tuple(f"{coined(rng).title()} {coined(rng)} {coined(rng)}." for _ in range(2))
        script, style = coined(rng), coined(rng)
        body = html(title, paragraphs, script, style).encode(charset)
        return Page(self.file(body, f"text/html; charset={charset}", path), title, paragraphs, script, style)

    def file(self, body: bytes, content_type: str, path: str | None = None) -> str:
        return self.serve(Reply(200, body, {"Content-Type": content_type}), path)

    def redirect(self, to: str, status: int = 302, path: str | None = None) -> str:
        """`to` is a URL or a path. A path that redirects to itself is a loop."""
        return self.serve(Reply(status, b"", {"Location": to}), path)

    def huge(self, size: int, declared: bool = True, path: str | None = None) -> Download:
        """An HTML page of exactly `size` bytes. Unless `declared`, no Content-Length gives warning."""
        return self._download(size, {"Content-Length": str(size)} if declared else {}, path)

    def endless(self, path: str | None = None) -> Download:
        """An HTML page that goes on until the caller hangs up, or until `reset()`."""
        return self._download(None, {}, path)

    def _download(self, size: int | None, headers: dict[str, str], path: str | None) -> Download:
        download, forgotten = Download(), self._forgotten

        def chunks() -> Iterator[bytes]:
            left = FLOOD_BYTES if size is None else size
            for piece in itertools.chain([b"<!doctype html><title>A long read</title>\n"], itertools.repeat(FILLER)):
                if left <= 0:
                    break
                download.sent += min(left, len(piece))
                yield piece[:left]
                left -= len(piece)
            while size is None and not forgotten.wait(DRIP_SECONDS):
                yield b" "

        headers = {"Content-Type": "text/html; charset=utf-8", **headers}
        download.url = self.serve(lambda _: Reply(200, b"", headers, chunks()), path)
        return download

    def respond(self, request: Request) -> Reply:
        route = self.routes.get(request.path) or self.error(404)
        return route if isinstance(route, Reply) else route(request)

    def error(self, status: int) -> Reply:
        """Like most sites, it words a failure as a page."""
        return Reply.text(html(f"Error {status}", ["This page is not available."]), status, "text/html")

    def close(self) -> None:
        self._forgotten.set()
        super().close()
