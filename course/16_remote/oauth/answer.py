import os
from urllib.parse import quote

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.auth import RemoteAuthProvider, require_scopes
from fastmcp.server.auth.providers.jwt import JWTVerifier
from fastmcp.server.dependencies import get_access_token

PORT = int(os.environ.get("PORT", "8000"))
PUBLIC_URL = os.environ.get("PUBLIC_URL", f"http://127.0.0.1:{PORT}")
ISSUER = os.environ["OAUTH_ISSUER"]
WTTR_URL = os.environ.get("WTTR_URL", "https://wttr.in")
SERPER_URL = os.environ.get("SERPER_URL", "https://google.serper.dev")
TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))

### BEGIN SOLUTION
#> mcp = FastMCP("weather", mask_error_details=True)
#> cities = []
verifier = JWTVerifier(jwks_uri=f"{ISSUER}/jwks", issuer=ISSUER, audience=f"{PUBLIC_URL}/mcp")
auth = RemoteAuthProvider(
    verifier,
    authorization_servers=[ISSUER],
    base_url=PUBLIC_URL,
    required_scopes=["weather"],
    scopes_supported=["weather", "search"],
)
mcp = FastMCP("weather", mask_error_details=True, auth=auth)
histories = {}
### END SOLUTION


def history() -> list[str]:
    """The list in which the caller's cities are kept."""
    ### BEGIN SOLUTION
    #> return cities
    return histories.setdefault(get_access_token().claims["sub"], [])
    ### END SOLUTION


@mcp.tool
def get_weather(city: str) -> str:
    """Get the current temperature in a city."""
    response = httpx.get(f"{WTTR_URL}/{quote(city, safe='')}", params={"format": "j1"}, timeout=TIMEOUT)
    if response.status_code != 200:
        raise ToolError(f"No weather for {city!r}. Check the spelling, or try again later.")
    history().append(city)
    report = response.json()
    return f"{city}, {report['nearest_area'][0]['country'][0]['value']}: {report['current_condition'][0]['temp_C']}°C"


@mcp.tool
def recent_cities() -> list[str]:
    """List the cities that you have asked about, oldest first."""
    return history()


### BEGIN SOLUTION
#> @mcp.tool
@mcp.tool(auth=require_scopes("search"))
### END SOLUTION
def web_search(query: str) -> list[str]:
    """Search the web, and get the titles of the top results."""
    headers = {"X-API-KEY": os.environ["SERPER_API_KEY"]}
    response = httpx.post(f"{SERPER_URL}/search", headers=headers, json={"q": query, "num": 5}, timeout=TIMEOUT)
    if response.status_code != 200:
        raise ToolError(f"The search failed with HTTP {response.status_code}.")
    return [hit["title"] for hit in response.json().get("organic", [])]


if __name__ == "__main__":
    mcp.run(transport="http", host="127.0.0.1", port=PORT, stateless_http=True)
