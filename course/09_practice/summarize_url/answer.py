import os

import httpx
from bs4 import BeautifulSoup
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))
MAX_BYTES = 1_000_000
BLOCKS = ["p", "div", "br", "hr", "li", "dt", "dd", "td", "th", "pre", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"]
BLOCKS += ["article", "aside", "figcaption", "footer", "header", "main", "nav", "section"]

mcp = FastMCP("reading")


@mcp.tool
def summarize_url(url: str) -> dict:
    """Get the title and the opening words of a web page."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    body = b""
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=TIMEOUT) as response:
            if response.status_code != 200:
                raise ToolError(f"The site answered with HTTP {response.status_code}.")
            if response.headers.get("Content-Type", "").partition(";")[0].strip().lower() != "text/html":
                raise ToolError("That is not an HTML page, and this tool reads nothing else.")
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise ToolError(f"The page is larger than {MAX_BYTES:,} bytes.")
    except httpx.HTTPError:
        raise ToolError("The page could not be fetched. Check the address, which must be http or https.") from None

    soup = BeautifulSoup(body, "html.parser", from_encoding=response.charset_encoding)
    title = soup.title.extract().get_text() if soup.title else None
    for block in soup.find_all(BLOCKS):
        block.insert_before(" ")
        block.insert_after(" ")
    words = soup.get_text().split()
    return {"url": str(response.url), "title": title, "summary": " ".join(words[:50])}
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
