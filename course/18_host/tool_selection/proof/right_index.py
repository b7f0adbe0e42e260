"""An inverted index for the words, and the question embedded apart from the tools."""

import asyncio
import os
import re
import sys
from collections import Counter, defaultdict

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
    index = defaultdict(list)
    for at, tool in enumerate(tools):
        for word in words(text_of(tool)):
            index[word].append(at)
    return [tools[at] for at, _ in Counter(at for word in words(question) for at in index[word]).most_common(COUNT)]


def by_mapping(question, tools):
    return [tool for tool in tools[::-1] if any(tool.name in TOPICS[topic] for topic in words(question) & set(TOPICS))]


def dot(a, b):
    return sum(a[at] * b[at] for at in range(len(a)))


def by_meaning(question, tools):
    asked = embed([question])[0]
    scores = [-dot(asked, vector) / dot(vector, vector) ** 0.5 for vector in embed(list(map(text_of, tools)))]
    return [tools[at] for _, at in sorted((score, at) for at, score in enumerate(scores))[:COUNT]]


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
