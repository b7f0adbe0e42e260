import asyncio
import os
from urllib.parse import urlsplit

import httpx
from a2a.client import A2ACardResolver, ClientConfig, create_client
from a2a.helpers import get_artifact_text, get_message_text, new_text_message
from a2a.types import Role, SendMessageRequest, StreamResponse, TaskState
from a2a.utils.errors import A2AError
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

AGENT_URL = os.environ.get("AGENT_URL", "http://127.0.0.1:8001")
TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "60"))

mcp = FastMCP("delegate")


async def send(text: str, task_id: str) -> StreamResponse:
    """The agent's reply to one message."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    async with httpx.AsyncClient(timeout=TIMEOUT) as http:
        card = await A2ACardResolver(http, AGENT_URL).get_agent_card()
        if any(urlsplit(each.url)[:2] != urlsplit(AGENT_URL)[:2] for each in card.supported_interfaces):
            raise ToolError("The agent's card points to another server, so nothing was sent.")
        client = await create_client(card, ClientConfig(httpx_client=http, streaming=False))
        message = new_text_message(text, role=Role.ROLE_USER, task_id=task_id)
        replies = [reply async for reply in client.send_message(SendMessageRequest(message=message))]
    return replies[0]
    ### END SOLUTION


@mcp.tool
async def ask_agent(text: str, task_id: str = "") -> dict:
    """Ask another agent. If it needs more input, call again with your reply and the task_id that it gave."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    try:
        async with asyncio.timeout(TIMEOUT):  # The client's own limit starts again with each piece that arrives.
            reply = await send(text, task_id)
    except (A2AError, TimeoutError):
        raise ToolError("The agent did not answer. Try again later.") from None
    if reply.HasField("message"):
        return {"state": "completed", "text": get_message_text(reply.message)}
    task = reply.task
    said = get_message_text(task.status.message)
    if task.status.state == TaskState.TASK_STATE_INPUT_REQUIRED:
        return {"state": "input_required", "text": said, "task_id": task.id}
    if task.status.state != TaskState.TASK_STATE_COMPLETED:
        raise ToolError(f"The agent did not finish. {said}")
    return {"state": "completed", "text": "\n".join(get_artifact_text(each) for each in task.artifacts)}
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
