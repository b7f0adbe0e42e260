"""Async, with Pydantic reading the reply, a retry, and plain ValueErrors."""

import logging
import os

import httpx
from fastmcp import FastMCP
from pydantic import BaseModel, ValidationError

logging.basicConfig(level=logging.WARNING)
mcp = FastMCP("stocks")
http = httpx.AsyncClient(
    base_url=os.environ["FINNHUB_URL"],
    headers={"X-Finnhub-Token": os.environ["FINNHUB_API_KEY"]},
    timeout=float(os.environ["UPSTREAM_TIMEOUT"]),
)


class Quote(BaseModel):
    c: float


class Price(BaseModel):
    symbol: str
    price: float


@mcp.tool
async def get_stock_price(symbol: str) -> Price:
    symbol = symbol.upper() if symbol.isascii() else ""
    if not (symbol.isascii() and symbol.isalpha() and len(symbol) < 6):
        raise ValueError(f"{symbol} is not a ticker")
    try:
        response = await http.get("/api/v1/quote", params={"symbol": symbol})
        if response.is_server_error:
            response = await http.get("/api/v1/quote", params={"symbol": symbol})
    except httpx.HTTPError as error:
        raise ValueError("timed out" if isinstance(error, httpx.TimeoutException) else "no connection") from None
    if response.is_error:
        logging.warning("%r", response.content)
        raise ValueError("rate limited" if response.status_code == 429 else "service failed")
    try:
        price = Quote.model_validate_json(response.content).c
    except ValidationError:
        raise ValueError("unreadable reply") from None
    if price <= 0:
        raise ValueError(f"{symbol} is not listed")
    return Price(symbol=symbol, price=price)


mcp.run()
