import os

import httpx
### BEGIN SOLUTION
from dotenv import load_dotenv
### END SOLUTION
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

### BEGIN SOLUTION
load_dotenv()

### END SOLUTION
SERPER_URL = os.environ.get("SERPER_URL", "https://google.serper.dev")
TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))

mcp = FastMCP("search")


@mcp.tool
def web_search(query: str) -> list[str]:
    """Search the web, and get the titles of the top results."""
    ### BEGIN SOLUTION
    #> key = "my-secret-key"
    key = os.environ.get("SERPER_API_KEY")
    if not key:
        raise ToolError("SERPER_API_KEY is not set. Add it to the server's environment or to .env.")
    ### END SOLUTION
    headers, body = {"X-API-KEY": key}, {"q": query, "num": 5}
    ### BEGIN SOLUTION
    #> response = httpx.post(f"{SERPER_URL}/search", headers=headers, json=body, timeout=TIMEOUT)
    try:
        response = httpx.post(f"{SERPER_URL}/search", headers=headers, json=body, timeout=TIMEOUT)
    except httpx.HTTPError:
        raise ToolError("The search could not be made. Check the key and the connection.") from None
    ### END SOLUTION
    if response.status_code != 200:
        ### BEGIN SOLUTION
        #> raise ToolError(f"The search with key {key} failed: {response.text}")
        raise ToolError(f"The search failed with HTTP {response.status_code}.")
        ### END SOLUTION
    return [hit["title"] for hit in response.json().get("organic", [])]


if __name__ == "__main__":
    mcp.run()
