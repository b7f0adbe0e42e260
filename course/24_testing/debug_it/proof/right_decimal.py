from decimal import ROUND_CEILING, Decimal

from fastmcp import FastMCP

BASE = {"no": 899, "de": 650, "fr": 725, "jp": 1500}
mcp = FastMCP("shipping")


@mcp.tool
async def quote_shipping(country: str, weights_kg: list[float], express: bool = False) -> dict:
    """Frakt."""
    if country.casefold() not in BASE:
        raise ValueError(f"Ukjent land: {country.upper()!r}")
    kilograms = sum(Decimal(str(weight)).to_integral_value(ROUND_CEILING) for weight in weights_kg)
    total = BASE[country.casefold()] * len(weights_kg) + 150 * kilograms
    return {"total_cents": int(total * Decimal("1.5") if express else total), "currency": "EUR"}


mcp.run()
