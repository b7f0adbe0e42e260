"""One async httpx2 client for every call, and the hits passed on whole."""

import os

import httpx2
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

mcp = FastMCP("search")
http = httpx2.AsyncClient(base_url=os.environ["SERPER_URL"], timeout=float(os.environ["UPSTREAM_TIMEOUT"]))


@mcp.tool
async def web_search(query: str):
    try:
        key = os.getenv("SERPER_API_KEY")
        response = await http.post("/search", json={"num": 5, "q": query}, headers={"X-API-KEY": key})
        data = response.raise_for_status().json()
    except Exception as error:
        raise ToolError(f"Search failed ({type(error).__name__})") from error
    results = [{"snippet": "No snippet", **hit} for hit in data.get("organic", []) if hit["position"] <= 5]
    graph = data.get("knowledgeGraph") or {}
    return {"knowledge_graph": graph.get("description"), "results": results, "query": query}


mcp.run()
