import os

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

SERPER_URL = os.environ.get("SERPER_URL", "https://google.serper.dev")
TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))

mcp = FastMCP("search")


@mcp.tool
def web_search(query: str) -> dict:
    """Search the web, and get the top five results."""
    key = os.environ["SERPER_API_KEY"]
    ### BEGIN SOLUTION
    #> # Report a failure with: raise ToolError("what went wrong")
    #> raise NotImplementedError  # Replace this line with your code.
    try:
        response = httpx.post(
            f"{SERPER_URL}/search",
            headers={"X-API-KEY": key},
            json={"q": query, "num": 5},
            timeout=TIMEOUT,
        )
    except httpx.HTTPError:
        raise ToolError("The search service did not answer. Try again later.") from None
    if response.status_code != 200:
        raise ToolError(f"The search failed with HTTP {response.status_code}.")

    page = response.json()
    return {
        "query": query,
        "results": [
            {"title": hit["title"], "link": hit["link"], "snippet": hit.get("snippet", "")}
            for hit in page.get("organic", [])[:5]
        ],
        "knowledge_graph": page.get("knowledgeGraph", {}).get("description"),
    }
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
