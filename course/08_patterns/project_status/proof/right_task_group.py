"""A task group, a second try for each part, and a Pydantic result."""

import asyncio
import os
from contextlib import suppress
from urllib.parse import quote

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import BaseModel

mcp = FastMCP("projects")


class Status(BaseModel):
    project_id: str
    tasks: dict[str, int] | None = None
    budget: dict[str, float] | None = None
    team: list[str] | None = None
    unavailable: list[str] = []


async def fill(status, part):
    for _ in range(2):
        with suppress(Exception):
            async with asyncio.timeout(float(os.environ["UPSTREAM_TIMEOUT"])), httpx.AsyncClient(timeout=None) as http:
                reply = await http.get(f"{os.environ['PROJECTS_URL']}/projects/{quote(status.project_id, '')}/{part}")
            data = reply.raise_for_status().json()
            if part == "tasks":
                status.tasks = {"done": len([task for task in data if task["status"] == "done"]), "total": len(data)}
            elif part == "budget":
                status.budget = {"spent": data["spent"], "remaining": data["total"] - data["spent"]}
            else:
                status.team = [group["name"] for group in data]
            return
    status.unavailable.append(part)


@mcp.tool
async def project_status(project_id: str) -> Status:
    status = Status(project_id=project_id)
    async with asyncio.TaskGroup() as group:
        for part in ("tasks", "budget", "team"):
            group.create_task(fill(status, part))
    if len(status.unavailable) == 3:
        raise ToolError(f"Unknown project {project_id}")
    return status


if __name__ == "__main__":
    mcp.run()
