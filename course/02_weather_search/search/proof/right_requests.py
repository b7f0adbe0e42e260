"""requests, a body encoded by hand, models, and null for a missing snippet."""

import json
import os

import requests
from fastmcp import FastMCP
from pydantic import BaseModel

KEY = os.environ["SERPER_API_KEY"]
mcp = FastMCP("search", mask_error_details=True)


class Hit(BaseModel):
    title: str
    link: str
    snippet: str | None = None


class Page(BaseModel):
    query: str
    results: list[Hit]
    knowledge_graph: str | None = None


@mcp.tool
def web_search(query: str, language: str = "en") -> Page:
    response = requests.request(
        "POST",
        os.environ["SERPER_URL"] + "/search",
        headers={"x-api-key": KEY, "Content-Type": "application/json"},
        data=json.dumps({"q": query, "num": 5, "hl": language}),
        timeout=30,
    )
    response.raise_for_status()
    data = response.json()
    page = Page(query=query, results=(data.get("organic") or [])[:5])
    if "knowledgeGraph" in data:
        page.knowledge_graph = data["knowledgeGraph"].get("description")
    return page


mcp.run()
