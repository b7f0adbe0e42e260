"""Keeps the hits in the server, under a ticket, and asks a legacy host with create_message."""

import json
import os
import secrets
from contextlib import suppress

import requests
from fastmcp import Context, FastMCP
from mcp_types import (
    CreateMessageRequest,
    CreateMessageRequestParams,
    InputRequiredResult,
    SamplingMessage,
    TextContent,
)

app = FastMCP("mine")
kept = {}


def find(query):
    headers = {"X-API-KEY": os.environ["SERPER_API_KEY"]}
    page = requests.post(os.environ["SERPER_URL"] + "/search", json={"q": query}, headers=headers, timeout=60).json()
    return [{"title": h["title"], "link": h["link"], "snippet": h.get("snippet", "")} for h in page["organic"][:5]]


@app.tool
async def summarize_search(query: str, ctx: Context):
    """Search and sum up."""
    hits = kept.pop(ctx.request_state) if ctx.request_state else find(query)
    reply = (ctx.input_responses or {}).get("model")
    texts = [f"Sum up what these say about {query}.", *map(json.dumps, hits)]
    messages = [SamplingMessage(role="user", content=TextContent(text=text)) for text in texts]
    if reply is None and ctx.session.client_capabilities.sampling:
        if ctx.session.protocol_version.startswith("2026"):
            kept[ticket := secrets.token_hex()] = hits
            ask = CreateMessageRequest(params=CreateMessageRequestParams(messages=messages, max_tokens=120))
            return InputRequiredResult(input_requests={"model": ask}, request_state=ticket)
        with suppress(Exception):
            reply = await ctx.session.create_message(messages, max_tokens=120)
    return json.dumps({"query": query, "summary": reply and getattr(reply.content, "text", None), "results": hits})


app.run()
