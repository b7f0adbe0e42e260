"""A stand-in for Finnhub's share prices. An unknown symbol is a 200 in which every price is zero."""

import time
from random import Random

from mcplings.standins._places import coined
from mcplings.standins.base import Reply, Request, StandIn

PRICES = {"AAPL": 231.5, "MSFT": 428.25, "NVDA": 134.8, "INFY": 22.4, "F": 10.65}
ERRORS = {401: "Invalid API key.", 404: "Not found", 429: "API limit reached. Please try again later."}


class Stocks(StandIn):
    name = "stocks"
    title = "share prices"
    url_variable = "FINNHUB_URL"
    real_host = "finnhub.io"
    key_variable = "FINNHUB_API_KEY"

    def reset(self) -> None:
        super().reset()
        self.prices = dict(PRICES)

    def plant(self, rng: Random, letters: int = 4) -> tuple[str, float]:
        """Invent a symbol and its price."""
        symbol = coined(rng, letters).upper()
        self.prices[symbol] = rng.randint(500, 90_000) / 100
        return symbol, self.prices[symbol]

    def respond(self, request: Request) -> Reply:
        if self.key not in (request.headers.get("X-Finnhub-Token"), request.query.get("token")):
            return self.error(401)
        if (request.method, request.path) != ("GET", "/api/v1/quote"):
            return self.error(404)
        price = self.prices.get(request.query.get("symbol", "").upper())
        if price is None:
            return Reply.json({"c": 0, "d": None, "dp": None, "h": 0, "l": 0, "o": 0, "pc": 0, "t": 0})
        high, low, opening, previous = (round(price * share, 2) or price for share in (1.02, 0.97, 0.99, 0.98))
        change = {"d": round(price - previous, 2), "dp": round(100 * (price - previous) / previous, 4)}
        return Reply.json(
            {"c": price, **change, "h": high, "l": low, "o": opening, "pc": previous, "t": int(time.time())}
        )

    def error(self, status: int) -> Reply:
        return Reply.json({"error": ERRORS.get(status, "Internal server error")}, status)
