"""The official SDK's own server, with JSON replies, mounted in a Starlette application."""

import os
from contextlib import asynccontextmanager
from urllib.parse import quote

import requests
import uvicorn
from mcp.server import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Mount, Route

server = MCPServer("weather")


@server.tool()
def get_weather(city: str) -> dict:
    """Get the weather in a city."""
    report = requests.get(f"{os.environ['WTTR_URL']}/{quote(city, safe='')}?format=j1", timeout=60).json()
    return {"country": report["nearest_area"][0]["country"][0]["value"], **report["current_condition"][0]}


guard = TransportSecuritySettings(
    allowed_hosts=["127.0.0.1:*", "localhost:*", os.environ["PUBLIC_HOST"]], allowed_origins=[os.environ["APP_ORIGIN"]]
)
inner = server.streamable_http_app(stateless_http=True, json_response=True, transport_security=guard)


@asynccontextmanager
async def lifespan(app):
    async with server.session_manager.run():
        yield


routes = [Route("/health", lambda request: JSONResponse({"status": "ok", "version": 2})), Mount("/", inner)]
uvicorn.run(Starlette(routes=routes, lifespan=lifespan), port=int(os.environ["PORT"]))
