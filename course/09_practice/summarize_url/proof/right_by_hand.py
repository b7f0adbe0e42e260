"""Async, following redirects by hand, with a look at Content-Length first."""

import os

import bs4
import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

LIMIT = 10**6
mcp = FastMCP("pages", mask_error_details=True)


async def read(response):
    response.raise_for_status()
    kind = response.headers["content-type"].lower().split(";")[0].strip()
    if kind != "text/html" or int(response.headers.get("content-length", 0)) > LIMIT:
        raise ToolError("Not a small HTML page")
    page = bytearray()
    async for piece in response.aiter_bytes():
        page += piece
        if len(page) > LIMIT:
            raise ToolError("Too large")
    soup = bs4.BeautifulSoup(page.decode(response.encoding, "replace"), "html.parser")
    title = soup.title.string if soup.title else None
    for tag in soup("title"):
        tag.extract()
    for tag in soup(["a", "abbr", "b", "code", "em", "i", "mark", "small", "span", "strong", "sub", "sup", "u"]):
        tag.unwrap()
    soup.smooth()
    text = " ".join(soup.stripped_strings).split()
    return {"url": str(response.url), "title": title, "summary": " ".join(text[:50]), "words": len(text)}


@mcp.tool
async def summarize_url(url: str) -> dict:
    async with httpx.AsyncClient(timeout=float(os.environ["UPSTREAM_TIMEOUT"])) as client:
        for _ in range(10):
            async with client.stream("GET", url) as response:
                if not response.next_request:
                    return await read(response)
                url = response.next_request.url
    raise ToolError("Too many redirects")


if __name__ == "__main__":
    mcp.run()
