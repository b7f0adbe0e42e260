"""The SDK's factory with a check of the card, a task that is fetched again, and one deadline for it all."""

import asyncio
import os

import httpx
from a2a.client import A2ACardResolver, ClientConfig, ClientFactory
from a2a.helpers import get_stream_response_text, get_text_parts, new_text_message
from a2a.types import GetTaskRequest, Role, SendMessageRequest, TaskState
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import BaseModel

AGENT = httpx.URL(os.environ["AGENT_URL"])
HOME = AGENT.scheme, AGENT.netloc
mcp = FastMCP("delegate")


class Outcome(BaseModel):
    state: str = "completed"
    text: str
    task_id: str = ""


def stay_home(card):
    if {(url.scheme, url.netloc) for url in (httpx.URL(each.url) for each in card.supported_interfaces)} != {HOME}:
        raise ValueError("another server")
    return card


@mcp.tool
async def ask_agent(text: str, task_id: str = "") -> Outcome:
    request = SendMessageRequest(message=new_text_message(text, task_id=task_id or None, role=Role.ROLE_USER))
    http = httpx.AsyncClient(timeout=None)
    try:
        async with asyncio.timeout(float(os.environ["UPSTREAM_TIMEOUT"])), http:
            card = stay_home(await A2ACardResolver(http, str(AGENT)).get_agent_card())
            client = ClientFactory(ClientConfig(httpx_client=http, polling=True)).create(card)
            reply = await anext(client.send_message(request))
            if not reply.task.id:
                return Outcome(text=get_stream_response_text(reply))
            task = await client.get_task(GetTaskRequest(id=reply.task.id))
    except Exception as error:
        raise ToolError(f"The agent is out of reach ({type(error).__name__}).") from None
    state = TaskState.Name(task.status.state).removeprefix("TASK_STATE_").lower()
    holders = task.artifacts if state == "completed" else [task.status.message]
    said = "".join(text for holder in holders for text in get_text_parts(holder.parts))
    if state not in ("completed", "input_required"):
        raise ToolError(f"The task is {state}. {said}")
    return Outcome(state=state, text=said, task_id=task.id)


mcp.run()
