import asyncio
import os
from urllib.parse import quote

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

PROJECTS_URL = os.environ["PROJECTS_URL"]
TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))
PARTS = ["tasks", "budget", "team"]

mcp = FastMCP("project")


async def fetch_part(client: httpx.AsyncClient, project_id: str, part: str) -> list | dict | None:
    """One part of a project, or None if it cannot be had."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    try:
        response = await client.get(f"{PROJECTS_URL}/projects/{quote(project_id, safe='')}/{part}")
        return response.raise_for_status().json()
    except (httpx.HTTPError, ValueError):
        return None
    ### END SOLUTION


@mcp.tool
async def project_status(project_id: str) -> dict:
    """Get a project's progress, budget and team."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    async with httpx.AsyncClient(timeout=TIMEOUT) as client:
        tasks, budget, team = await asyncio.gather(*(fetch_part(client, project_id, part) for part in PARTS))

    status = {"tasks": None, "budget": None, "team": None}
    if tasks is not None:
        status["tasks"] = {"done": sum(task["status"] == "done" for task in tasks), "total": len(tasks)}
    if budget is not None:
        status["budget"] = {"spent": budget["spent"], "remaining": budget["total"] - budget["spent"]}
    if team is not None:
        status["team"] = [group["name"] for group in team]

    unavailable = [part for part in PARTS if status[part] is None]
    if unavailable == PARTS:
        raise ToolError(f"The tracker has nothing on {project_id!r}. Check the id, or try again later.")
    return {**status, "unavailable": unavailable}
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
