"""The orders server behind OAuth. Its own tests cannot use our stand-in for an issuer."""

import os
import subprocess
import sys
from contextlib import suppress

import httpx
import pytest
from fastmcp import Client
from mcplings.course.catalog import KIT
from support import free_port, wait_for


@pytest.mark.sweep
@pytest.mark.anyio
async def test_only_a_token_for_this_server_gets_in(services):
    port, issuer = free_port(), services.issuer
    url = f"http://127.0.0.1:{port}"
    env = issuer.env | {"PORT": str(port), "PUBLIC_URL": url, "OAUTH_JWKS_URL": f"{issuer.url}/jwks", "no_proxy": "*"}

    def healthy():
        assert server.poll() is None
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/health", trust_env=False).is_success

    command = [sys.executable, KIT / "servers/orders", "--sample", "--http"]
    with subprocess.Popen(command, env=os.environ | env) as server:
        try:
            wait_for(healthy)
            good = issuer.token(f"{url}/mcp", "")
            for headers, status in [
                ({}, 401),
                ({"Authorization": f"Bearer {issuer.token('https://other.example/mcp', '')}"}, 401),
                ({"Authorization": f"Bearer {good}", "Origin": "https://other.example"}, 403),
            ]:
                assert httpx.post(f"{url}/mcp", json={}, headers=headers, trust_env=False).status_code == status
            async with Client(f"{url}/mcp", auth=good) as client:
                assert (await client.call_tool("get_order", {"order_id": 1003})).structured_content["id"] == 1003
        finally:
            server.terminate()
