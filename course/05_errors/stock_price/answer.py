import logging
import os
import re

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

FINNHUB_URL = os.environ.get("FINNHUB_URL", "https://finnhub.io")
TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))

log = logging.getLogger("stocks")
mcp = FastMCP("stocks")


def request_quote(symbol: str) -> httpx.Response:
    headers = {"X-Finnhub-Token": os.environ.get("FINNHUB_API_KEY", "")}
    return httpx.get(f"{FINNHUB_URL}/api/v1/quote", params={"symbol": symbol}, headers=headers, timeout=TIMEOUT)


@mcp.tool
def get_stock_price(symbol: str) -> dict:
    """Get the latest price of a share, by its ticker symbol, such as AAPL."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    if not re.fullmatch(r"[A-Za-z]{1,5}", symbol):
        raise ToolError("symbol must be 1 to 5 letters, such as AAPL.")
    symbol = symbol.upper()

    failed = "The price service is not working. Try again later."
    try:
        response = request_quote(symbol)
        response.raise_for_status()
        price = float(response.json()["c"])
    except httpx.TimeoutException:
        raise ToolError("The price service took too long to answer. Try again later.") from None
    except httpx.HTTPStatusError as error:
        if error.response.status_code == 429:
            raise ToolError("There have been too many requests for prices. Wait a minute.") from None
        log.error("The price service answered %s: %s", error.response.status_code, error.response.text)
        raise ToolError(failed) from None
    except (httpx.HTTPError, ValueError, KeyError, TypeError):
        raise ToolError(failed) from None

    if price == 0:
        raise ToolError(f"No share has the symbol {symbol}. Search the web for the company's symbol.")
    return {"symbol": symbol, "price": price}
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
