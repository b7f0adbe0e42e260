"""requests, the key in the query, the rule in the signature, and print for a log."""

import os
import sys
from typing import Annotated

import requests
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import Field

mcp = FastMCP("stocks", mask_error_details=True)


@mcp.tool
def get_stock_price(symbol: Annotated[str, Field(pattern="^[a-zA-Z]{1,5}$")]) -> dict:
    query = {"symbol": symbol, "token": os.environ["FINNHUB_API_KEY"]}
    try:
        url = os.environ["FINNHUB_URL"] + "/api/v1/quote"
        response = requests.get(url, query, timeout=float(os.environ["UPSTREAM_TIMEOUT"]))
        if response.status_code == 429:
            raise ToolError("Slow down.")
        if not response.ok:
            print(response.text, file=sys.stderr)
            raise ToolError(f"HTTP {response.status_code}")
        if float(response.json()["c"]) == 0:
            raise ToolError(f"{symbol}?")
        return {"symbol": symbol.upper(), "price": response.json()["c"], "currency": "USD"}
    except ToolError:
        raise
    except requests.Timeout:
        raise ToolError("Too slow.") from None
    except Exception:
        raise ToolError("Broken.") from None


mcp.run()
