"""Keeps the best in a heap, and embeds each text once, by itself."""

import asyncio
import functools
import heapq
import math
import os
import re
import sys

from fastmcp import Client
from openai import OpenAI

COUNT = 3
COMMON = {"a", "an", "the", "is", "in", "of", "to", "for", "my", "i", "what", "and"}
TOPICS = {
    "weather": ["get_weather", "get_forecast"],
    "trip": ["get_forecast", "find_flights", "book_hotel"],
    "money": ["convert_currency", "stock_price"],
}

llm = OpenAI()


def words(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", text.lower())) - COMMON


def text_of(tool) -> str:
    return f"{tool.name.replace('_', ' ')}: {tool.description}"


def embed(texts: list[str]) -> list[list[float]]:
    """A vector for each text."""
    return [item.embedding for item in llm.embeddings.create(model="text-embedding-3-small", input=texts).data]


def by_keywords(question, tools):
    scores = [sum(word in words(text_of(tool)) for word in words(question)) for tool in tools]
    return [tools[at] for at in heapq.nlargest(COUNT, range(len(tools)), key=scores.__getitem__) if scores[at] > 0]


def by_mapping(question, tools):
    left, chosen = {tool.name: tool for tool in tools}, []
    for topic, names in TOPICS.items():
        if topic in words(question):
            chosen += [left.pop(name) for name in names if name in left]
    return chosen


@functools.cache
def direction(text):
    (vector,) = embed([text])
    return [x / math.hypot(*vector) for x in vector]


def by_meaning(question, tools):
    return heapq.nsmallest(COUNT, tools, key=lambda tool: math.dist(direction(question), direction(text_of(tool))))


async def list_tools() -> list:
    async with Client(os.environ["MCP_URL"]) as client:
        return await client.list_tools()


if __name__ == "__main__":  # python tool_selection.py keywords "a question" "another question"
    select = {"keywords": by_keywords, "mapping": by_mapping, "meaning": by_meaning}[sys.argv[1]]
    listed = asyncio.run(list_tools())
    for question in sys.argv[2:]:
        tools = [
            {
                "type": "function",
                "function": {"name": tool.name, "description": tool.description, "parameters": tool.input_schema},
            }
            for tool in select(question, listed)
        ]
        offer = {"tools": tools} if tools else {}  # The API refuses an empty list.
        messages = [{"role": "user", "content": question}]
        reply = llm.chat.completions.create(model=os.environ["OPENAI_MODEL"], messages=messages, **offer)
        print(reply.choices[0].message)
