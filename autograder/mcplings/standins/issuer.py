"""A stand-in for an OAuth authorization server. It asks for no password: every sign-in succeeds, as the same user."""

import base64
import functools
import hashlib
import secrets
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote_plus, urlencode, urlsplit

from mcplings.standins.base import Reply, Request, StandIn

if TYPE_CHECKING:
    from joserfc.jwk import RSAKey

USER = "learner"
TOKEN_SECONDS = 3600
CLIENT_ID, CLIENT_SECRET = "nightly-report", "simulated-client-secret"


class Issuer(StandIn):
    name = "issuer"
    title = "sign-in"
    url_variable = "OAUTH_ISSUER"

    def reset(self) -> None:
        super().reset()
        self._codes: dict[str, dict[str, str]] = {}
        self.clients = {CLIENT_ID: CLIENT_SECRET}
        """The programs that may sign in by themselves, with their secrets."""

    def token(self, audience: str, scope: str, user: str = USER, seconds: int = TOKEN_SECONDS, **claims: Any) -> str:
        """A signed access token that lasts `seconds`. If that is negative, it has expired."""
        from joserfc import jwt

        end = int(time.time()) + seconds
        usual = {"iss": self.url, "sub": user, "aud": audience, "scope": scope, "client_id": "a-host"}
        dates = {"iat": min(end - TOKEN_SECONDS, end - seconds), "exp": end, "jti": secrets.token_hex(4)}
        return jwt.encode({"alg": "RS256", "kid": _key().kid}, usual | dates | claims, _key())

    def respond(self, request: Request) -> Reply:
        match request.method, request.path:
            case "GET", "/.well-known/oauth-authorization-server" | "/.well-known/openid-configuration":
                return Reply.json(self._metadata())
            case "GET", "/jwks":
                return Reply.json({"keys": [_key().as_dict(private=False)]})
            case "POST", "/register" if isinstance(request.json, dict):
                given = {"client_id": f"host-{secrets.token_hex(4)}", "token_endpoint_auth_method": "none"}
                return Reply.json(request.json | given, 201)
            case "GET", "/authorize":
                return self._authorize(request.query)
            case "POST", "/token":
                form = dict(parse_qsl(request.body.decode(errors="replace")))
                is_program = form.get("grant_type") == "client_credentials"
                return self._for_a_program(form, request) if is_program else self._redeem(form)
        return self.error(404)

    def _metadata(self) -> dict[str, Any]:
        return {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/authorize",
            "token_endpoint": f"{self.url}/token",
            "registration_endpoint": f"{self.url}/register",
            "jwks_uri": f"{self.url}/jwks",
            "response_types_supported": ["code"],
            "grant_types_supported": ["authorization_code", "client_credentials"],
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": ["none", "client_secret_basic", "client_secret_post"],
            "authorization_response_iss_parameter_supported": True,
        }

    def _authorize(self, asked: dict[str, str]) -> Reply:
        for name in ("client_id", "redirect_uri", "resource", "code_challenge"):
            if not asked.get(name):
                return _refusal("invalid_request", f"{name} is missing")
        if not _is_on_loopback(asked["redirect_uri"]):
            return _refusal("invalid_request", "redirect_uri must be on this computer")
        code = secrets.token_urlsafe()
        self._codes[code] = asked
        query = urlencode({"code": code, "state": asked.get("state", ""), "iss": self.url})
        joint = "&" if "?" in asked["redirect_uri"] else "?"
        return Reply(302, b"", {"Location": asked["redirect_uri"] + joint + query})

    def _for_a_program(self, form: dict[str, str], request: Request) -> Reply:
        client, secret = form.get("client_id", ""), form.get("client_secret", "")
        scheme, _, encoded = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "basic":
            with suppress(ValueError):
                client, secret = base64.b64decode(encoded).decode().split(":", 1)
        # OAuth asks for both to be escaped first, which HTTP libraries do not do by themselves.
        if not {(client, secret), (unquote_plus(client), unquote_plus(secret))} & self.clients.items():
            return Reply.json({"error": "invalid_client"}, 401)
        if not form.get("resource"):
            return _refusal("invalid_target", "resource is missing")
        scope, client = form.get("scope", ""), unquote_plus(client)
        token = self.token(form["resource"], scope, user=client, client_id=client)
        return Reply.json({"access_token": token, "token_type": "Bearer", "expires_in": TOKEN_SECONDS, "scope": scope})

    def _redeem(self, form: dict[str, str]) -> Reply:
        asked = self._codes.pop(form.get("code", ""), None)
        digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        if not asked or asked["code_challenge"] != base64.urlsafe_b64encode(digest).decode().rstrip("="):
            return _refusal("invalid_grant", "the code is unknown or used, or code_verifier does not match")
        scope = asked.get("scope", "")
        token = self.token(asked["resource"], scope, client_id=asked["client_id"])
        return Reply.json({"access_token": token, "token_type": "Bearer", "expires_in": TOKEN_SECONDS, "scope": scope})


@functools.cache
def _key() -> "RSAKey":
    """Made on first use, since every check starts all the stand-ins and few need a token."""
    from joserfc.jwk import RSAKey

    return RSAKey.generate_key(2048, {"use": "sig", "alg": "RS256"}, auto_kid=True)


def _is_on_loopback(url: str) -> bool:
    try:
        plain = url.isascii() and url.isprintable() and not set(url) & set("\\@")
        return plain and urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")
    except ValueError:
        return False


def _refusal(error: str, description: str) -> Reply:
    return Reply.json({"error": error, "error_description": description}, 400)
