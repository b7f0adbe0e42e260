from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import BaseModel

BASE_CENTS = {"NO": 899, "DE": 650, "FR": 725, "JP": 1500}
mcp = FastMCP("shipping", mask_error_details=True)


class Quote(BaseModel):
    total_cents: int


def parcel_prices(base, weights, prices=None):
    prices = prices or []
    for weight in weights:
        prices.append(base + 150 * (int(weight) + (weight % 1 > 0)))
    return prices


@mcp.tool
def quote_shipping(country: str, weights_kg: list[float], express: bool = False) -> Quote:
    """Get the price of sending parcels."""
    try:
        total = sum(parcel_prices(BASE_CENTS[country.strip().upper()], weights_kg))
    except KeyError as error:
        raise ToolError(f"{error}?") from None
    return Quote(total_cents=int(total * 1.5) if express else total)


mcp.run()
