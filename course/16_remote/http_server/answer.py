import os
from urllib.parse import quote

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from starlette.responses import JSONResponse

PORT = int(os.environ.get("PORT", "8000"))
PUBLIC_HOST = os.environ.get("PUBLIC_HOST", "weather.example")
APP_ORIGIN = os.environ.get("APP_ORIGIN", "https://chat.example")
WTTR_URL = os.environ.get("WTTR_URL", "https://wttr.in")
TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))

mcp = FastMCP("weather", mask_error_details=True)


@mcp.tool
def get_weather(city: str) -> str:
    """Get the current temperature in a city."""
    response = httpx.get(f"{WTTR_URL}/{quote(city, safe='')}", params={"format": "j1"}, timeout=TIMEOUT)
    if response.status_code != 200:
        raise ToolError(f"No weather for {city!r}. Check the spelling, or try again later.")
    report = response.json()
    return f"{city}, {report['nearest_area'][0]['country'][0]['value']}: {report['current_condition'][0]['temp_C']}°C"


### BEGIN SOLUTION
#> # Add /health here.
@mcp.custom_route("/health", methods=["GET"])
async def health(request):
    return JSONResponse({"status": "ok"})
### END SOLUTION


if __name__ == "__main__":
    ### BEGIN SOLUTION
    #> mcp.run(transport="sse", port=PORT, host_origin_protection=False)
    mcp.run(
        transport="http",
        host="127.0.0.1",
        port=PORT,
        host_origin_protection=True,
        allowed_hosts=[PUBLIC_HOST],
        allowed_origins=[APP_ORIGIN],
        stateless_http=True,
    )
    ### END SOLUTION
