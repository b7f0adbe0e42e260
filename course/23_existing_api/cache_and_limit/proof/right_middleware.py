"""The cache and the limit are in a middleware, with a deque and the wall clock."""

import os
import time
from collections import defaultdict, deque

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.resources import ResourceResult
from fastmcp.server.auth.providers.jwt import JWTVerifier
from fastmcp.server.dependencies import get_access_token
from fastmcp.server.middleware import Middleware

env = os.environ


class Guard(Middleware):
    kept = defaultdict(dict)
    sent = defaultdict(lambda: deque([0.0] * int(env["LIMIT"]), maxlen=int(env["LIMIT"])))

    async def on_call_tool(self, context, call_next):
        user, month = get_access_token().claims["sub"], context.message.arguments["month"]
        until, result = self.kept[user].get(month, (0, None))
        if time.time() > until:
            if time.time() - self.sent[user][0] <= float(env["WINDOW_SECONDS"]):
                raise ToolError("Slow down.")
            self.sent[user].append(time.time())
            result = await call_next(context)
            self.kept[user][month] = time.time() + float(env["CACHE_SECONDS"]), result
        return result


issuer = env["OAUTH_ISSUER"]
auth = JWTVerifier(jwks_uri=f"{issuer}/jwks", issuer=issuer, audience=f"{env['PUBLIC_URL']}/mcp")
mcp = FastMCP("shop", auth=auth, middleware=[Guard()], cache_ttl=5 * 60, cache_scope="public")


@mcp.tool
def my_orders(month: str) -> dict:
    query = {"customer_id": get_access_token().claims["sub"], "month": month}
    headers = {"Authorization": f"Bearer {env['SHOP_API_KEY']}"}
    reply = httpx.get(f"{env['SHOP_API_URL']}/v1/orders", params=query, headers=headers, timeout=60)
    page = reply.json()
    return {"orders": [order["id"] for order in page["data"]], "truncated": page["next"] is not None}


@mcp.resource("shop://me")
def me():
    return ResourceResult(f"You are customer {get_access_token().claims['sub']}.", ttl_ms=0, cache_scope="private")


mcp.run(transport="http", host="127.0.0.1", port=int(env["PORT"]), stateless_http=True)
