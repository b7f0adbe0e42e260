import asyncio
import os
import sys
import time

import httpx2
from fastmcp import Client


class SignIn(httpx2.Auth):
    token, renew_at = None, 0

    def auth_flow(self, request):
        if time.monotonic() < self.renew_at:
            request.headers["Authorization"] = f"Bearer {self.token}"
            if (yield request).status_code != 401:
                return
        form = {"grant_type": "client_credentials", "scope": "orders:read", "resource": os.environ["ORDERS_URL"]}
        who = os.environ["CLIENT_ID"], os.environ["CLIENT_SECRET"]
        grant = httpx2.post(os.environ["OAUTH_ISSUER"] + "/token", data=form, auth=who).json()
        self.token, self.renew_at = (
            grant["access_token"],
            time.monotonic() + grant.get("expires_in", float("inf")) - 300,
        )
        request.headers["Authorization"] = f"Bearer {self.token}"
        yield request


async def main():
    async with Client(os.environ["ORDERS_URL"], auth=SignIn()) as client:
        orders = [await client.call_tool("get_order", {"order_id": int(each)}) for each in sys.argv[1:]]
    print("\n".join(f"{each.data['id']} {each.data['status']}" for each in orders))


asyncio.run(main())
