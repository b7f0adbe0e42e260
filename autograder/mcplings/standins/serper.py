"""A stand-in for Serper, the Google search API. Its hits are made up, and link to the reserved .example domain."""

from random import Random
from typing import Any
from urllib.parse import quote

from mcplings.standins._places import coined
from mcplings.standins.base import Reply, Request, StandIn

ERRORS = {400: "Not enough credits", 403: "Unauthorized.", 404: "Not found", 429: "Too many requests"}
ANGLES = (
    ("An introduction", "guide", "What it is, and where to begin."),
    ("This week's headlines", "news", "A round-up of what changed."),
    ("Questions and answers", "forum", None),
    ("The reference", "docs", "Every detail, in order."),
    ("A closer look", "blog", "One example, from start to finish."),
    ("A short history", "archive", "How it came to be this way."),
    ("Compared", "reviews", "The alternatives, side by side."),
)
KNOWLEDGE = {
    "model context protocol": "An open protocol that connects AI applications to tools and data.",
    "mumbai": "A port city on the west coast of India, and the capital of Maharashtra.",
    "python": "A general-purpose programming language.",
}


class Serper(StandIn):
    name = "serper"
    title = "search"
    url_variable = "SERPER_URL"
    real_host = "google.serper.dev"
    key_variable = "SERPER_API_KEY"

    def reset(self) -> None:
        super().reset()
        self.accepted_keys = {self.key}
        self.pages: dict[str, dict[str, Any]] = {}

    def plant(self, rng: Random, query: str, hits: int = 3, knowledge: bool = True) -> dict[str, Any]:
        """Invent the results for a query. The caller may edit them; all are sent, whatever `num` asks."""
        page: dict[str, Any] = {
            "organic": [
                {
                    "title": coined(rng).title(),
                    "link": f"https://{coined(rng)}.example/",
                    "snippet": f"{coined(rng).title()} {coined(rng)}.",
                    "position": position,
                }
                for position in range(1, hits + 1)
            ]
        }
        if knowledge:
            page["knowledgeGraph"] = {"title": query, "type": "Topic", "description": f"A {coined(rng)}."}
        self.pages[query] = page
        return page

    def respond(self, request: Request) -> Reply:
        key = request.headers.get("X-API-KEY")
        if not key:
            return _refusal(403, "Unauthorized. Sign up for a free account.")
        if key not in self.accepted_keys:
            return self.error(403)
        if (request.method, request.path) != ("POST", "/search"):
            return self.error(404)
        body = request.json
        if not isinstance(body, dict) or not body.get("q") or not isinstance(body["q"], str):
            return _refusal(400, "Missing query parameter")
        count = body["num"] if isinstance(body.get("num"), int) else 10
        page = self.pages[body["q"]] if body["q"] in self.pages else _simulated(body["q"], count)
        return Reply.json({"searchParameters": body | {"type": "search"}, **page, "credits": 1})

    def error(self, status: int) -> Reply:
        return _refusal(status, ERRORS.get(status, "Internal server error"))


def _refusal(status: int, message: str) -> Reply:
    return Reply.json({"message": message, "statusCode": status}, status)


def _simulated(query: str, count: int) -> dict[str, Any]:
    slug = quote("-".join(query.lower().split()), errors="replace")
    hits = [
        {"title": f"{angle}: {query}", "link": f"https://{site}.example/{slug}", "position": position}
        | ({"snippet": f"(Simulated) {snippet}"} if snippet else {})
        for position, (angle, site, snippet) in enumerate(ANGLES[:count], start=1)
    ]
    page: dict[str, Any] = {"organic": hits}
    if description := KNOWLEDGE.get(query.strip().lower()):
        page["knowledgeGraph"] = {"title": query.title(), "type": "Topic", "description": description}
    return page
