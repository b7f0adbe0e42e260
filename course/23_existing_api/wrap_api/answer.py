import os
import time

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

KEY = os.environ["SHOP_API_KEY"]
api = httpx.Client(base_url=os.environ["SHOP_API_URL"], timeout=float(os.environ.get("UPSTREAM_TIMEOUT", "5")))

mcp = FastMCP("shop", mask_error_details=True)


### BEGIN SOLUTION
#> @mcp.tool
#> def list_orders(email: str) -> dict:
#>     """List the orders of the customer with this email address. It gives 60 at most."""
#>     raise NotImplementedError  # Replace this line with your code.
def get_page(params: dict) -> dict:
    wait = 0
    for _ in range(3):
        time.sleep(wait)
        try:
            response = api.get("/v1/orders", params=params, headers={"Authorization": f"Bearer {KEY}"})
            if response.status_code != 429:
                return response.raise_for_status().json()
        except (httpx.HTTPError, ValueError):
            raise ToolError("The shop's API is not working. Try again later.") from None
        seconds = response.headers.get("Retry-After", "")
        if not seconds.isdecimal():
            break
        if (wait := int(seconds)) > 5:
            raise ToolError(f"The shop's API is busy. Try again in {wait} seconds.")
    raise ToolError("The shop's API is busy. Try again later.")


@mcp.tool
def list_orders(email: str) -> dict:
    """List the orders of the customer with this email address. It gives 60 at most."""
    orders, params = [], {"email": email}
    while True:
        page = get_page(params)
        orders += [{key: order[key] for key in ("id", "status", "total_cents")} for order in page["data"]]
        if page["next"] is None or len(orders) > 60:
            return {"orders": orders[:60], "truncated": len(orders) > 60}
        params["after"] = page["next"]
### END SOLUTION


if __name__ == "__main__":
    mcp.run()
