import asyncio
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


def by_keywords(question: str, tools: list) -> list:
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    def shared(tool) -> int:
        return len(words(question) & words(text_of(tool)))

    return sorted(filter(shared, tools), key=shared, reverse=True)[:COUNT]
    ### END SOLUTION


def by_mapping(question: str, tools: list) -> list:
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    names = {name for word in words(question) for name in TOPICS.get(word, [])}
    return [tool for tool in tools if tool.name in names]
    ### END SOLUTION


def by_meaning(question: str, tools: list) -> list:
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    asked, *vectors = embed([question] + [text_of(tool) for tool in tools])
    scores = {}
    for tool, vector in zip(tools, vectors, strict=True):
        dot = sum(x * y for x, y in zip(asked, vector, strict=True))
        scores[tool.name] = dot / (math.hypot(*asked) * math.hypot(*vector))
    return sorted(tools, key=lambda tool: scores[tool.name], reverse=True)[:COUNT]
    ### END SOLUTION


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
        reply = llm.chat.completions.create(
            model=os.environ["OPENAI_MODEL"], messages=messages, reasoning_effort="none", **offer
        )
        print(reply.choices[0].message)
