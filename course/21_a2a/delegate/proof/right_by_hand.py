"""No SDK: plain JSON over requests, and a card that is read once, at the start if the agent is up."""

import asyncio
import contextlib
import functools
import os
import uuid
from urllib.parse import urlsplit

import requests
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

AGENT_URL, TIMEOUT = os.environ["AGENT_URL"], float(os.environ["UPSTREAM_TIMEOUT"])
mcp = FastMCP("delegate", mask_error_details=True)


@functools.cache
def endpoint():
    card = requests.get(f"{AGENT_URL}/.well-known/agent-card.json", timeout=TIMEOUT).json()
    urls, ours = [each["url"] for each in card["supportedInterfaces"]], urlsplit(AGENT_URL)
    for theirs in map(urlsplit, urls):
        if (theirs.scheme, theirs.hostname, theirs.port) != (ours.scheme, ours.hostname, ours.port):
            raise ToolError(f"The card points to {theirs.hostname}.")
    return urls[0]


def text_of(*holders):
    return " ".join(part["text"] for holder in holders for part in holder.get("parts", []) if "text" in part)


@mcp.tool
async def ask_agent(text: str, task_id: str | None = None) -> dict:
    return await asyncio.wait_for(asyncio.to_thread(ask, text, task_id), TIMEOUT)


def ask(text, task_id):
    message = {"messageId": uuid.uuid4().hex, "role": "ROLE_USER", "parts": [{"text": text}], "taskId": task_id}
    body = {"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message": message}}
    result = requests.post(endpoint(), json=body, headers={"A2A-Version": "1.0"}, timeout=TIMEOUT).json()["result"]
    match result:
        case {"message": said}:
            return {"state": "completed", "text": text_of(said), "task_id": None}
        case {"task": {"status": {"state": "TASK_STATE_COMPLETED"}} as task}:
            return {"state": "completed", "text": text_of(*task["artifacts"]), "task_id": task["id"]}
        case {"task": {"id": waiting, "status": {"state": "TASK_STATE_INPUT_REQUIRED"} as status}}:
            return {"state": "input_required", "text": text_of(status.get("message", {})), "task_id": waiting}
    status = result["task"]["status"]
    raise ToolError(f"{status['state']}: {text_of(status.get('message', {}))}")


with contextlib.suppress(Exception):
    endpoint()
mcp.run()
