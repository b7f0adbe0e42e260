"""pydantic-settings finds the key, and the service's message is passed on with the key blanked out."""

from pathlib import Path

import requests
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic_settings import BaseSettings


class Settings(BaseSettings):
    serper_url: str = "https://google.serper.dev"
    serper_api_key: str = ""


settings = Settings(_env_file=Path(__file__).with_name(".env"))
mcp = FastMCP("search")


@mcp.tool
def web_search(query: str) -> str:
    key = settings.serper_api_key.strip()
    if key == "":
        raise ToolError("Please set SERPER_API_KEY")
    reply = requests.post(f"{settings.serper_url}/search", json={"q": query}, headers={"X-API-KEY": key}, timeout=30)
    if not reply.ok:
        raise ToolError(reply.text.replace(key, "***"))
    return "\n".join(hit["title"] for hit in reply.json()["organic"])


mcp.run()
