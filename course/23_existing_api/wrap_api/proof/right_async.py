"""Async, with Pydantic choosing the keys, one loop for pages and tries, and masking for the rest."""

import asyncio
import os

import httpx2
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import BaseModel

mcp = FastMCP("shop", mask_error_details=True)


class Order(BaseModel):
    id: int
    status: str
    total_cents: int


class Orders(BaseModel):
    orders: list[Order]
    truncated: bool


@mcp.tool
async def list_orders(email: str) -> Orders:
    found, after, refusals = [], "", 0
    async with httpx2.AsyncClient(headers={"Authorization": "Bearer " + os.environ["SHOP_API_KEY"]}, timeout=60) as api:
        while after is not None and len(found) <= 60:
            reply = await api.get(os.environ["SHOP_API_URL"] + "/v1/orders", params={"email": email, "after": after})
            if reply.status_code == 429:
                wait, refusals = float(reply.headers["retry-after"]), refusals + 1
                if wait > 5 or refusals == 3:
                    raise ToolError(f"Wait {wait:g}s.")
                await asyncio.sleep(wait + 0.02)
                continue
            assert reply.is_success
            found += [Order(**each) for each in reply.json()["data"]]
            after, refusals = reply.json()["next"], 0
    return Orders(orders=found[:60], truncated=len(found) > 60)


mcp.run()
