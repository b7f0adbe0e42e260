"""A rate limit for each user, so that one agent in a loop cannot keep the database from the others."""

from fastmcp.server.dependencies import get_access_token
from fastmcp.server.middleware import MiddlewareContext
from fastmcp.server.middleware.rate_limiting import RateLimitingMiddleware

PER_SECOND = 10.0
AT_ONCE = 200


def rate_limit() -> RateLimitingMiddleware:
    """Each copy of the server keeps its own count."""
    return RateLimitingMiddleware(PER_SECOND, burst_capacity=AT_ONCE, get_client_id=user_of)


def user_of(context: MiddlewareContext) -> str:
    """A token's client_id names the host, which many users share. It serves only where there is no user."""
    token = get_access_token()
    return str(token.claims.get("sub") or token.client_id) if token else "local"
