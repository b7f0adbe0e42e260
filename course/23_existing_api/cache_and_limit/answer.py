import os
import time

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.resources import ResourceResult
from fastmcp.server.auth.providers.jwt import JWTVerifier
from fastmcp.server.dependencies import get_access_token

PORT = int(os.environ.get("PORT", "8000"))
PUBLIC_URL = os.environ.get("PUBLIC_URL", f"http://127.0.0.1:{PORT}")
ISSUER = os.environ["OAUTH_ISSUER"]
CACHE_SECONDS = float(os.environ.get("CACHE_SECONDS", "30"))
LIMIT = int(os.environ.get("LIMIT", "20"))
WINDOW_SECONDS = float(os.environ.get("WINDOW_SECONDS", "60"))

auth = JWTVerifier(jwks_uri=f"{ISSUER}/jwks", issuer=ISSUER, audience=f"{PUBLIC_URL}/mcp")
api = httpx.AsyncClient(
    base_url=os.environ["SHOP_API_URL"],
    headers={"Authorization": f"Bearer {os.environ['SHOP_API_KEY']}"},
    timeout=float(os.environ.get("UPSTREAM_TIMEOUT", "5")),
)


async def ask_api(user: str, month: str) -> dict:
    try:
        response = await api.get("/v1/orders", params={"customer_id": user, "month": month})
        page = response.raise_for_status().json()
    except (httpx.HTTPError, ValueError):
        raise ToolError("The shop's API is not working. Try again later.") from None
    return {"orders": [order["id"] for order in page["data"]], "truncated": page["next"] is not None}


### BEGIN SOLUTION
#> mcp = FastMCP("shop", auth=auth, mask_error_details=True)
mcp = FastMCP("shop", auth=auth, mask_error_details=True, cache_ttl=300, cache_scope="public")
cache = {}
requests = {}
### END SOLUTION


@mcp.tool
async def my_orders(month: str) -> dict:
    """List the numbers of your orders in a month, such as 2026-03."""
    user = get_access_token().claims["sub"]
    ### BEGIN SOLUTION
    #> return await ask_api(user, month)
    now = time.monotonic()
    for key in [key for key, (fetched, _) in cache.items() if now - fetched >= CACHE_SECONDS]:
        del cache[key]
    if (user, month) in cache:
        return cache[user, month][1]

    recent = [when for when in requests.get(user, []) if now - when < WINDOW_SECONDS]
    if len(recent) >= LIMIT:
        raise ToolError(f"Too many requests. Try again in {WINDOW_SECONDS:g} seconds.")
    requests[user] = [*recent, now]  # Before the await, during which this user's other calls run.

    result = await ask_api(user, month)
    cache[user, month] = time.monotonic(), result
    return result
    ### END SOLUTION


@mcp.resource("shop://me")
def me() -> ResourceResult:
    """Who is signed in."""
    text = f"You are customer {get_access_token().claims['sub']}."
    ### BEGIN SOLUTION
    #> return ResourceResult(text)
    return ResourceResult(text, cache_scope="private")
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run(transport="http", host="127.0.0.1", port=PORT, stateless_http=True)
