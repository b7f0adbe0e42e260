import asyncio
import os
import sys

import requests
from fastmcp import Client

URL, waiting = os.environ["ORDERS_URL"], sys.argv[1:]


def new_token():
    about = requests.get(os.environ["OAUTH_ISSUER"] + "/.well-known/oauth-authorization-server", timeout=30).json()
    form = {"grant_type": "client_credentials", "scope": "orders:read", "resource": URL}
    form |= {"client_id": os.environ["CLIENT_ID"], "client_secret": os.environ["CLIENT_SECRET"]}
    reply = requests.post(about["token_endpoint"], data=form, timeout=30)
    return reply.json()["access_token"] if reply.ok else sys.exit("Refused.")


async def work(token):
    async with Client(URL, auth=token, mode="legacy") as client:
        while waiting:
            order = await client.call_tool("get_order", {"order_id": int(waiting[0])})
            print(waiting.pop(0), order.structured_content["status"])


failures = 0
while waiting:
    before = len(waiting)
    try:
        asyncio.run(work(new_token()))
    except Exception:
        failures = failures + 1 if len(waiting) == before else 0
        if failures == 3:
            sys.exit(2)
