"""A guard and a health page written by hand, around FastMCP's bare application."""

import os
from urllib.parse import quote

import httpx
import uvicorn
from fastmcp import FastMCP
from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response

mcp = FastMCP("weather")


@mcp.tool
async def get_weather(city: str) -> str:
    """Say which country a city is in, and how warm it is."""
    async with httpx.AsyncClient(base_url=os.environ["WTTR_URL"], timeout=60) as client:
        report = (await client.get(quote(city, safe=""), params={"format": "j1"})).json()
    return f"{report['current_condition'][0]['temp_C']}°C in {report['nearest_area'][0]['country'][0]['value']}"


inner = mcp.http_app(stateless_http=True)


def choose(scope):
    if scope["type"] != "http":
        return inner
    headers = Headers(scope=scope)
    if headers["host"].partition(":")[0] not in ("127.0.0.1", "localhost", os.environ["PUBLIC_HOST"]):
        return Response(status_code=400)
    if headers.get("origin") not in (None, os.environ["APP_ORIGIN"]):
        return Response(status_code=403)
    return JSONResponse({"status": "ok"}) if scope["path"] == "/health" else inner


async def app(scope, receive, send):
    await choose(scope)(scope, receive, send)


if __name__ == "__main__":
    print("Listening.")
    uvicorn.run(app, host="localhost", port=int(os.environ["PORT"]))
