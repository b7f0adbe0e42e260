"""urllib and html.parser, with one bounded read."""

import os
from html.parser import HTMLParser
from urllib.parse import urlsplit
from urllib.request import urlopen

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

INLINE = ("a", "abbr", "b", "code", "em", "i", "mark", "small", "span", "strong", "sub", "sup", "u")
server = FastMCP("pages")


class Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.inside, self.title, self.text = None, None, ""

    def handle_starttag(self, tag, attrs):
        self.handle_endtag(tag)
        self.inside = tag

    def handle_endtag(self, tag):
        self.inside = None
        self.text += "" if tag in INLINE else " "

    def handle_data(self, data):
        if self.inside == "title":
            self.title = data.strip()
        elif self.inside not in ("script", "style"):
            self.text += data


@server.tool
def summarize_url(url: str, words: int = 50) -> dict:
    if urlsplit(url).scheme not in ("http", "https"):
        raise ToolError("web addresses only")
    with urlopen(url, timeout=float(os.environ["UPSTREAM_TIMEOUT"])) as response:
        if response.headers.get_content_type() != "text/html":
            raise ToolError("not HTML")
        body = response.read(1_000_001)
    if len(body) > 1_000_000:
        raise ToolError("too big")
    if getattr(response, "length", 0):
        raise ToolError("cut short")
    reader = Reader()
    reader.feed(body.decode(response.headers.get_content_charset("utf-8"), "replace"))
    return {"url": response.url, "title": reader.title, "summary": " ".join(reader.text.split()[:words])}


server.run()
