"""No times are stored: the event loop drops each entry, and gives back each request, when it is due."""

import asyncio
import os
from collections import Counter

import httpx
from fastmcp import FastMCP
from fastmcp.dependencies import TokenClaim
from fastmcp.resources import ResourceResult
from fastmcp.server.auth.providers.jwt import JWTVerifier

env = os.environ
issuer, user_id = env["OAUTH_ISSUER"], TokenClaim("sub")
auth = JWTVerifier(jwks_uri=f"{issuer}/jwks", issuer=issuer, audience=f"{env['PUBLIC_URL']}/mcp")
mcp = FastMCP("shop", auth=auth, cache_ttl=300, cache_scope="public")
api = httpx.AsyncClient(base_url=env["SHOP_API_URL"], headers={"Authorization": f"Bearer {env['SHOP_API_KEY']}"})
cache, used = {}, Counter()


@mcp.tool
async def my_orders(month: str, user: str = user_id) -> dict:
    key, later = repr([user, month]), asyncio.get_running_loop().call_later
    if key not in cache:
        if used[user] == int(env["LIMIT"]):
            raise RuntimeError("over the limit")
        used[user] += 1
        later(float(env["WINDOW_SECONDS"]), used.subtract, [user])
        reply = await api.get("/v1/orders", params={"customer_id": user, "month": month}, timeout=60)
        page = reply.raise_for_status().json()
        cache[key] = {"orders": [order["id"] for order in page["data"]], "truncated": page["next"] is not None}
        later(float(env["CACHE_SECONDS"]), cache.pop, key, None)
    return cache[key]


@mcp.resource("shop://me")
async def me(user: str = user_id) -> ResourceResult:
    return ResourceResult(f"You are customer {user}.", ttl_ms=60_000, cache_scope="private")


mcp.run(transport="http", host="127.0.0.1", port=int(env["PORT"]))
