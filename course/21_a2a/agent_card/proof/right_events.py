"""Raw events in place of a TaskUpdater, a card parsed from JSON, and a router in place of the loop."""

import json
import os

import uvicorn
from a2a.helpers import new_task, new_text_artifact_update_event, new_text_status_update_event
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCard
from fastmcp import Client
from fastmcp.server.http import HostOriginGuardMiddleware
from google.protobuf.json_format import ParseDict
from openai import AsyncOpenAI
from starlette.applications import Starlette

PORT = int(os.environ["PORT"])
CARD = {
    "name": "Router",
    "description": "Weather and news.",
    "version": "2",
    "supportedInterfaces": [
        {"url": f"http://127.0.0.1:{PORT}/a2a", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
    ],
    "capabilities": {"streaming": True},
    "defaultInputModes": ["text/plain"],
    "defaultOutputModes": ["text/plain"],
    "skills": [
        {"id": name, "name": name, "description": name, "tags": [name]} for name in ("chat", "weather", "search")
    ],
}
llm = AsyncOpenAI()


async def say(text):
    messages = [{"role": "user", "content": text}]
    reply = await llm.chat.completions.create(model=os.environ["OPENAI_MODEL"], messages=messages)
    return reply.choices[0].message.content


async def ask(question):
    text = await say(question)
    if not text.startswith("{"):
        return text
    route = json.loads(text)
    async with Client(os.environ["MCP_URL"]) as client:
        return await say(f"{question}\n{await client.call_tool_mcp(route['tool'], route['params'])}")


class Router(AgentExecutor):
    async def execute(self, context, event_queue):
        async for event in self.events(context.get_user_input(), context.task_id, context.context_id):
            await event_queue.enqueue_event(event)

    async def events(self, question, *ids):
        yield new_task(*ids, "TASK_STATE_WORKING")
        if question.isspace() or len(question) not in range(1, 2001):
            yield new_text_status_update_event(*ids, "TASK_STATE_REJECTED", "Ask a short question.")
            return
        try:
            yield new_text_artifact_update_event(*ids, "answer", await ask(question))
            yield new_text_status_update_event(*ids, "TASK_STATE_COMPLETED", "Done.")
        except Exception as error:
            yield new_text_status_update_event(*ids, "TASK_STATE_FAILED", f"No model: {type(error).__name__}")

    async def cancel(self, context, event_queue):
        raise NotImplementedError


card = ParseDict(CARD, AgentCard())
handler = DefaultRequestHandler(Router(), InMemoryTaskStore(), card)
app = Starlette(routes=[*create_jsonrpc_routes(handler, "/a2a"), *create_agent_card_routes(card)])
uvicorn.run(HostOriginGuardMiddleware(app), port=PORT)
