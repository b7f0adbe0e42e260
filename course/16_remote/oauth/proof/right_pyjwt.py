"""A verifier of its own on PyJWT, a scope test inside the tool, and one log for all users."""

import os

import httpx
import jwt
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.auth import AccessToken, RemoteAuthProvider, TokenVerifier
from fastmcp.server.dependencies import get_access_token
from pydantic import AnyHttpUrl

ISSUER, PUBLIC_URL = os.environ["OAUTH_ISSUER"], os.environ["PUBLIC_URL"]
keys = jwt.PyJWKClient(httpx.get(f"{ISSUER}/.well-known/oauth-authorization-server").json()["jwks_uri"])


class Verifier(TokenVerifier):
    async def verify_token(self, token):
        try:
            key = keys.get_signing_key_from_jwt(token)
            claims = jwt.decode(token, key, ["RS256"], audience=f"{PUBLIC_URL}/mcp", issuer=ISSUER, leeway=300)
        except jwt.PyJWTError:
            return None
        return AccessToken(token=token, client_id=claims["client_id"], scopes=claims["scope"].split(), claims=claims)


verifier = Verifier(required_scopes=["weather"])
auth = RemoteAuthProvider(verifier, [AnyHttpUrl(ISSUER)], PUBLIC_URL, scopes_supported=["search", "weather"])
mcp = FastMCP("weather", auth=auth)
log = []


@mcp.tool
def get_weather(city: str) -> dict:
    log.append((get_access_token().claims["sub"], city))
    return httpx.get(f"{os.environ['WTTR_URL']}/{city}?format=j1", timeout=60).json()["nearest_area"][0]


@mcp.tool
def recent_cities():
    return [city for user, city in log if user == get_access_token().claims["sub"]]


@mcp.tool
def web_search(query: str) -> dict:
    if "search" not in get_access_token().scopes:
        raise ToolError("Sign in again, and allow searching.")
    headers = {"X-API-KEY": os.environ["SERPER_API_KEY"]}
    return httpx.post(f"{os.environ['SERPER_URL']}/search", headers=headers, json={"q": query}, timeout=60).json()


mcp.run(transport="http", port=int(os.environ["PORT"]))
