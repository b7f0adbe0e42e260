"""urllib, a generator that is asked for 61 orders, and a retry of a failing server too."""

import itertools
import json
import os
import time
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from fastmcp import FastMCP

mcp = FastMCP("shop")


def fetch(query, tries=3):
    url = f"{os.environ['SHOP_API_URL']}/v1/orders?{urlencode(query)}"
    try:
        with urlopen(Request(url, headers={"Authorization": f"Bearer {os.environ['SHOP_API_KEY']}"})) as reply:
            return json.load(reply)
    except HTTPError as error:
        wait = error.headers.get("Retry-After") if error.code == 429 else None
        if tries == 1 or wait not in list("012345"):
            raise RuntimeError(f"HTTP {error.code}, retry after {wait}") from None
    time.sleep(int(wait))
    return fetch(query, tries - 1)


def every_order(**query):
    page = fetch(query)
    yield from page["data"]
    if page["next"]:
        yield from every_order(**query | {"after": page["next"]})


@mcp.tool
def list_orders(email: str) -> dict:
    found = list(itertools.islice(every_order(email=email), 61))
    orders = [{"total_cents": each["total_cents"], "id": each["id"], "status": each["status"]} for each in found]
    return {"orders": orders[:60], "truncated": len(orders) == 61}


mcp.run()
