"""A plain def, with requests on a thread pool."""

import os
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import requests
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

server = FastMCP("projects")
SUMMARIES = {
    "team": lambda team: [group["name"] for group in team],
    "budget": lambda budget: budget | {"remaining": budget["total"] - budget["spent"]},
    "tasks": lambda tasks: {"total": len(tasks), "done": [task["status"] for task in tasks].count("done")},
}


@server.tool
def project_status(project_id: str) -> dict:
    def summary(part):
        url = "/".join([os.environ["PROJECTS_URL"], "projects", quote(project_id, safe=""), part])
        response = requests.get(url, timeout=float(os.environ["UPSTREAM_TIMEOUT"]))
        response.raise_for_status()
        return SUMMARIES[part](response.json())

    with ThreadPoolExecutor(3) as pool:
        jobs = {part: pool.submit(summary, part) for part in SUMMARIES}
    lost = [part for part, job in jobs.items() if job.exception()]
    if len(lost) == 3:
        raise ToolError("nothing arrived")
    return {part: None if part in lost else job.result() for part, job in jobs.items()} | {"unavailable": lost}


server.run()
