"""Turn an HTTP request's credential into a caller, or answer 401 or 403."""

from contextvars import ContextVar
from dataclasses import replace
from urllib.parse import urlsplit

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.routes import build_resource_metadata_url
from pydantic import AnyHttpUrl
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from gateway.call import Caller
from gateway.http_token import Token
from gateway.policy import Policy

SCOPE_KEY = "gateway.caller"
current: ContextVar[Caller] = ContextVar("caller")
"""For code that the SDK calls without a request. A session's task outlives its request, so handlers read the scope."""


class Authentication:
    def __init__(self, app: ASGIApp, policy: Policy) -> None:
        self.app, self.policy, self.oauth = app, policy, policy.oauth
        self.holders = [(Token(caller.token, generated=False), caller) for caller in policy.token_holders()]
        self.metadata_url = ""
        if oauth := self.oauth:
            from fastmcp.server.auth.providers.jwt import JWTVerifier  # It takes a second, and few policies need it.

            self.verifier = JWTVerifier(
                jwks_uri=oauth.jwks_url, issuer=oauth.issuer, audience=oauth.audience, algorithm=oauth.algorithm
            )
            self.metadata_url = str(build_resource_metadata_url(AnyHttpUrl(oauth.audience)))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        if self.oauth and scope["path"] == urlsplit(self.metadata_url).path:
            metadata = {"resource": self.oauth.audience, "authorization_servers": [self.oauth.issuer]}
            return await JSONResponse(metadata | {"scopes_supported": self.oauth.scopes})(scope, receive, send)
        caller = await self.identify(HTTPConnection(scope))
        if isinstance(caller, Response):
            return await caller(scope, receive, send)
        # With a user in the scope, the SDK lets nobody else into a session that this one opened.
        user = AuthenticatedUser(AccessToken(token="", client_id=caller.id, scopes=[]))
        current.set(caller)
        await self.app({**scope, "user": user, SCOPE_KEY: caller}, receive, send)

    async def identify(self, request: HTTPConnection) -> Caller | Response:
        for token, caller in self.holders:
            if token.is_in(request):
                return caller
        scheme, _, credential = request.headers.get("authorization", "").partition(" ")
        if not self.oauth or scheme.lower() != "bearer":
            advice = "Send the header `Authorization: Bearer TOKEN`. The server printed its token, unless you set one."
            return self.challenge(401, advice)
        verified = await self.verifier.verify_token(credential.strip())
        if not verified or not verified.subject or not verified.expires_at:
            advice = f"The token must be from {self.oauth.issuer}, for {self.oauth.audience}, with `sub` and `exp`."
            return self.challenge(401, f"{advice} It may have expired.", "invalid_token")
        if not set(self.oauth.scopes) <= set(verified.scopes):
            return self.challenge(403, f"The token needs: {' '.join(self.oauth.scopes)}.", "insufficient_scope")
        if not (known := self.policy.subject(verified.subject)):
            return PlainTextResponse("The gateway's policy gives this token's subject no role.", 403)
        return replace(known, token=verified.token)

    def challenge(self, status: int, advice: str, error: str = "") -> Response:
        scopes = " ".join(self.oauth.scopes) if self.oauth else ""
        fields = {"error": error, "resource_metadata": self.metadata_url, "scope": scopes}
        header = ", ".join(f'{name}="{value}"' for name, value in fields.items() if value)
        return PlainTextResponse(advice, status, {"WWW-Authenticate": f"Bearer {header}".strip()})
