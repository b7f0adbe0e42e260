"""A company's project tracker, which gives out a project's tasks, budget and team at three separate addresses."""

import re
from random import Random
from typing import Any
from urllib.parse import unquote

from mcplings.standins._places import coined
from mcplings.standins.base import Reply, Request, StandIn

PARTS = ("tasks", "budget", "team")
ADDRESS = re.compile(rf"/projects/([^/]+)/({'|'.join(PARTS)})")
WEATHER_APP = {
    "tasks": [
        {"title": "Weather tool", "status": "done"},
        {"title": "Search tool", "status": "done"},
        {"title": "Forecast chart", "status": "done"},
        {"title": "Dictionary tool", "status": "doing"},
        {"title": "Gateway", "status": "todo"},
    ],
    "budget": {"total": 12000, "spent": 7500},
    "team": [{"name": "Backend", "people": 3}, {"name": "Design", "people": 1}],
}


class Projects(StandIn):
    name = "projects"
    title = "project tracker"
    url_variable = "PROJECTS_URL"

    def reset(self) -> None:
        super().reset()
        self.projects: dict[str, dict[str, Any]] = {"weather-app": WEATHER_APP}

    def plant(self, rng: Random, project_id: str) -> dict[str, Any]:
        """Invent a project, with a different number of tasks in each state. The caller may edit it."""
        states = ["done"] * rng.randint(7, 12) + ["doing"] * rng.randint(1, 2) + ["todo"] * rng.randint(3, 4)
        rng.shuffle(states)
        self.projects[project_id] = {
            "tasks": [{"title": coined(rng).title(), "status": state} for state in states],
            "budget": {"total": rng.randint(50_000, 90_000), "spent": rng.randint(1000, 20_000)},
            "team": [{"name": coined(rng).title(), "people": rng.randint(2, 9)} for _ in range(3)],
        }
        return self.projects[project_id]

    @staticmethod
    def part_of(request: Request) -> str:
        return request.path.rpartition("/")[2]

    def respond(self, request: Request) -> Reply:
        address = ADDRESS.fullmatch(request.path)
        if request.method != "GET" or not address or unquote(address[1]) not in self.projects:
            return self.error(404)
        return Reply.json(self.projects[unquote(address[1])][address[2]])

    def error(self, status: int) -> Reply:
        return Reply.json({"error": "no such project" if status == 404 else "the tracker is not available"}, status)
