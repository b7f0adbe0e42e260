"""Serving over Streamable HTTP, behind OAuth, with no sessions: any copy can answer any request."""

from urllib.parse import urlsplit

import click
from fastmcp import FastMCP
from fastmcp.server.auth import RemoteAuthProvider
from fastmcp.server.auth.providers.jwt import JWTVerifier
from starlette.requests import Request
from starlette.responses import JSONResponse

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def serve(mcp: FastMCP, host: str, port: int, public_url: str, issuer: str, jwks_url: str, no_auth: bool) -> None:
    if not no_auth:
        mcp.auth = tokens_from(issuer, jwks_url, public_url.rstrip("/"))
    elif host not in LOOPBACK or public_url:
        raise click.UsageError("--no-auth is for this computer only: it takes no other --host, and no --public-url.")
    mcp.custom_route("/health", methods=["GET"])(health)
    mcp.run(
        transport="http",
        host=host,
        port=port,
        stateless_http=True,
        host_origin_protection=True,
        allowed_hosts=[urlsplit(public_url).hostname or host],
        show_banner=False,
    )


async def health(request: Request) -> JSONResponse:
    return JSONResponse({"status": "ok"})


def tokens_from(issuer: str, jwks_url: str, public_url: str) -> RemoteAuthProvider:
    for option, url in {"--public-url": public_url, "--issuer": issuer, "--jwks-url": jwks_url}.items():
        if not url:
            raise click.UsageError(f"--http needs {option}, or --no-auth to let in every program on this computer.")
        if not is_private(url):
            raise click.UsageError(f"{option} must be an https:// address, or an http:// one on this computer.")
    verifier = JWTVerifier(jwks_uri=jwks_url, issuer=issuer, audience=f"{public_url}/mcp")
    # An AnyHttpUrl would add a slash to the issuer's name.
    return RemoteAuthProvider(verifier, [issuer], base_url=public_url)  # type: ignore[list-item]


def is_private(url: str) -> bool:
    """Tokens and keys must not cross a network in the clear."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return bool(parts.hostname) if parts.scheme == "https" else parts.scheme == "http" and parts.hostname in LOOPBACK
