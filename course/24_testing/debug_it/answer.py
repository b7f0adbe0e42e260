### BEGIN SOLUTION
import math
### END SOLUTION
from typing import Annotated

from fastmcp import FastMCP
### BEGIN SOLUTION
from fastmcp.exceptions import ToolError
### END SOLUTION
from pydantic import BaseModel, Field

BASE_CENTS = {"NO": 899, "DE": 650, "FR": 725, "JP": 1500}

mcp = FastMCP("shipping", mask_error_details=True)


class Quote(BaseModel):
    total_cents: int


### BEGIN SOLUTION
#> def parcel_prices(base, weights, prices=[]):
#>     for weight in weights:
#>         prices.append(base + 150 * (int(weight) + 1))
#>     return prices
def parcel_prices(base, weights):
    return [base + 150 * math.ceil(weight) for weight in weights]
### END SOLUTION


@mcp.tool
def quote_shipping(country: str, weights_kg: list[Annotated[float, Field(gt=0)]], express: bool = False) -> Quote:
    """Get the price of sending parcels to a country, which is a code such as NO."""
    ### BEGIN SOLUTION
    #> total = sum(parcel_prices(BASE_CENTS[country], weights_kg))
    #> return Quote(total_cents=total * 1.5 if express else total)
    if country.upper() not in BASE_CENTS:
        raise ToolError(f"We do not ship to {country}. We ship to {', '.join(BASE_CENTS)}.")
    total = sum(parcel_prices(BASE_CENTS[country.upper()], weights_kg))
    return Quote(total_cents=total + total // 2 if express else total)
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
