import pytest
from fastmcp.server.auth.providers.jwt import StaticTokenVerifier
from fastmcp.utilities.tests import asgi_client

from orders_mcp import limits
from orders_mcp.server import create_server


@pytest.mark.anyio
async def test_one_users_loop_does_not_stop_another(path, monkeypatch):
    monkeypatch.setattr(limits, "PER_SECOND", 0.001)
    monkeypatch.setattr(limits, "AT_ONCE", 5)
    mcp = create_server(path)
    mcp.auth = StaticTokenVerifier({user: {"client_id": "one-host", "sub": user} for user in ("looping", "other")})
    async with asgi_client(mcp, auth="looping") as client:
        with pytest.raises(Exception, match="Rate limit exceeded"):
            for _ in range(6):
                await client.call_tool("get_order", {"order_id": 1001})
    async with asgi_client(mcp, auth="other") as client:
        assert (await client.call_tool("get_order", {"order_id": 1001})).structured_content["id"] == 1001
