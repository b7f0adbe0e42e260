"""Of many tools, the few that suit a question: by the words that they share with it, or by meaning."""

import math
import re
from collections.abc import Callable, Sequence

from mcp_types import Tool

COUNT = 5
COMMON = frozenset("a an and are at by for from how i in is it me my of on or s the to what with".split())  # noqa: SIM905

Embed = Callable[[Sequence[str]], list[list[float]]]


def by_keywords(question: str, tools: Sequence[Tool], count: int = COUNT) -> list[Tool]:
    """Best first. A tool that shares no word with the question is left out."""
    asked = _words(question)
    scored = [(len(asked & _words(_text_of(tool))), tool) for tool in tools]
    return _best([(score, tool) for score, tool in scored if score], count)


def by_meaning(question: str, tools: Sequence[Tool], embed: Embed, count: int = COUNT) -> list[Tool]:
    """Best first, by the cosine between the question's vector and the tool's."""
    asked, *vectors = embed([question, *map(_text_of, tools)])
    return _best([(_cosine(asked, vector), tool) for vector, tool in zip(vectors, tools, strict=True)], count)


def _text_of(tool: Tool) -> str:
    return f"{tool.name.replace('_', ' ')}: {tool.description or ''}"


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold())) - COMMON


def _cosine(a: Sequence[float], b: Sequence[float]) -> float:
    return sum(x * y for x, y in zip(a, b, strict=True)) / (math.hypot(*a) * math.hypot(*b))


def _best(scored: list[tuple[float, Tool]], count: int) -> list[Tool]:
    return [tool for _, tool in sorted(scored, key=lambda pair: -pair[0])[:count]]
