"""All of it in one HTTP middleware, which also answers a search without its scope with 403."""

import os
from collections import defaultdict

import httpx
from fastmcp import FastMCP
from fastmcp.server.auth.providers.jwt import JWTVerifier
from fastmcp.server.dependencies import get_http_request
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.responses import JSONResponse, Response

ISSUER, PUBLIC_URL = os.environ["OAUTH_ISSUER"], os.environ["PUBLIC_URL"]
PAGE = "/.well-known/oauth-protected-resource"
verifier = JWTVerifier(jwks_uri=f"{ISSUER}/jwks", issuer=ISSUER, audience=f"{PUBLIC_URL}/mcp")
mcp = FastMCP("weather")
cities = defaultdict(list)


def refusal(status, *details):
    challenge = ", ".join([*details, f'resource_metadata="{PUBLIC_URL}{PAGE}"'])
    return Response(status_code=status, headers={"WWW-Authenticate": f"Bearer {challenge}"})


async def guard(request, call_next):
    if request.url.path == PAGE:
        page = {"resource": f"{PUBLIC_URL}/mcp", "authorization_servers": [ISSUER]}
        return JSONResponse(page | {"scopes_supported": ["weather", "search"]})
    token = await verifier.verify_token(request.headers.get("Authorization", "").removeprefix("Bearer "))
    if token is None:
        return refusal(401)
    needed = {"weather", "search"} if (await request.json())["params"].get("name") == "web_search" else {"weather"}
    if not needed <= set(token.scopes):
        return refusal(403, 'error="insufficient_scope"', f'scope="{" ".join(needed)}"')
    request.state.user = token.claims["sub"]
    return await call_next(request)


@mcp.tool
async def get_weather(city: str) -> str:
    cities[get_http_request().state.user].append(city)
    return str(httpx.get(f"{os.environ['WTTR_URL']}/{city}?format=j1", timeout=60).json()["nearest_area"])


@mcp.tool
async def recent_cities() -> list[str]:
    return cities[get_http_request().state.user]


@mcp.tool
async def web_search(query: str) -> str:
    headers = {"X-API-KEY": os.environ["SERPER_API_KEY"]}
    return httpx.post(f"{os.environ['SERPER_URL']}/search", headers=headers, json={"q": query}, timeout=60).text


mcp.run(transport="http", port=int(os.environ["PORT"]), middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)])
