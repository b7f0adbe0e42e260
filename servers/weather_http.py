"""The weather and search server on Streamable HTTP, behind OAuth. It speaks old and new MCP, with no sessions.

    python weather_http.py --issuer https://login.example --public-url https://weather.example
    python weather_http.py --no-auth

It listens on 127.0.0.1 only. For other computers, put a reverse proxy with HTTPS in front, at --public-url.
A token needs the scope `weather`, and for web_search also `search`. weather_search.py has the other settings.
"""

from contextlib import suppress
from urllib.parse import urlsplit

import click
import httpx
from fastmcp.server.auth import AuthProvider, RemoteAuthProvider, require_scopes
from fastmcp.server.auth.providers.jwt import JWTVerifier
from pydantic import AnyHttpUrl
from starlette.requests import Request
from starlette.responses import JSONResponse
from weather_search import READS_THE_WEB, TIMEOUT, mcp, tls, web_search

LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
SCOPES = ["weather", "search"]


@mcp.custom_route("/health", methods=["GET"])
async def health(request: Request) -> JSONResponse:
    """It asks no upstream: starting this server again would not fix one."""
    return JSONResponse({"status": "ok"})


@click.command(help=__doc__.replace("\n\n    ", "\n\n\b\n    "), context_settings={"show_default": True})
@click.option("--port", envvar="PORT", show_envvar=True, type=click.IntRange(1, 65535), default=8000)
@click.option("--public-url", envvar="PUBLIC_URL", show_envvar=True, help="The address that hosts use, without /mcp.")
@click.option("--issuer", envvar="OAUTH_ISSUER", show_envvar=True, help="The authorization server.")
@click.option("--no-auth", is_flag=True, help="Ask for no token.")
@click.option("--allow-origin", "origins", multiple=True, help="An Origin to accept. May be repeated.")
def main(port: int, public_url: str | None, issuer: str | None, no_auth: bool, origins: tuple[str, ...]) -> None:
    public_url = private_enough("--public-url", public_url or f"http://127.0.0.1:{port}").rstrip("/")
    if urlsplit(public_url).path:
        raise click.UsageError("--public-url takes no path: write it like https://weather.example.")
    if not no_auth:
        if not issuer:
            raise click.UsageError("Give --issuer, or --no-auth to let in every program that can reach the port.")
        mcp.auth = tokens_from(private_enough("--issuer", issuer), public_url)
        mcp.local_provider.remove_tool("web_search")
        mcp.tool(web_search, annotations=READS_THE_WEB, auth=require_scopes("search"))
    mcp.run(
        transport="http",
        host="127.0.0.1",
        port=port,
        path="/mcp",
        stateless_http=True,
        host_origin_protection=True,
        allowed_hosts=[str(urlsplit(public_url).hostname)],
        allowed_origins=list(origins),
        show_banner=False,
    )


def tokens_from(issuer: str, public_url: str) -> AuthProvider:
    verifier = JWTVerifier(jwks_uri=keys_of(issuer), issuer=issuer, audience=f"{public_url}/mcp")
    # Given to the verifier, required_scopes would answer 401, which does not tell a host to ask for more.
    return RemoteAuthProvider(
        verifier,
        authorization_servers=[issuer],  # type: ignore[list-item]  # An AnyHttpUrl would add a slash to its name.
        base_url=public_url,
        required_scopes=["weather"],
        scopes_supported=SCOPES,
        challenge_scopes=SCOPES,  # Both, since a host that is not shown web_search cannot ask for it later.
    )


def keys_of(issuer: str) -> str:
    """The address of its public keys. An issuer publishes its metadata in OAuth's place or in OpenID Connect's."""
    parts = urlsplit(issuer.rstrip("/"))
    for url in (
        f"{parts.scheme}://{parts.netloc}/.well-known/oauth-authorization-server{parts.path}",
        f"{parts.geturl()}/.well-known/openid-configuration",
    ):
        try:
            metadata = httpx.get(url, timeout=TIMEOUT, verify=tls).raise_for_status().json()
            name, keys = metadata["issuer"], str(metadata["jwks_uri"])
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError):
            continue
        if name != issuer:
            raise click.ClickException(f"The issuer calls itself {name!r}. Write --issuer exactly so.")
        return private_enough("The issuer's jwks_uri", keys)
    raise click.ClickException(f"{issuer} gave no OAuth metadata with a jwks_uri. Check --issuer, and that it is up.")


def private_enough(name: str, url: str) -> str:
    """Tokens and keys must not cross a network in the clear."""
    with suppress(ValueError):
        parts = AnyHttpUrl(url)
        if parts.scheme == "https" or parts.host in LOOPBACK:
            return url
    raise click.UsageError(f"{name} must be an https:// address, or an http:// one on this computer.")


if __name__ == "__main__":
    main()
