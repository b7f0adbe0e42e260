import json
import logging
import os

import uvicorn
from a2a.helpers import new_task, new_text_part
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, AgentSkill, TaskState
from fastmcp import Client
from fastmcp.server.http import HostOriginGuardMiddleware
from openai import AsyncOpenAI
from starlette.applications import Starlette

PORT = int(os.environ.get("PORT", "8001"))
URL = f"http://127.0.0.1:{PORT}"
MAX_QUESTION = 2000

llm = AsyncOpenAI()


async def ask(question: str) -> str:
    messages = [{"role": "user", "content": question}]
    async with Client(os.environ["MCP_URL"]) as client:
        tools = [
            {
                "type": "function",
                "function": {"name": t.name, "description": t.description, "parameters": t.input_schema},
            }
            for t in await client.list_tools()
        ]
        for _ in range(5):
            reply = await llm.chat.completions.create(
                model=os.environ["OPENAI_MODEL"], messages=messages, tools=tools, reasoning_effort="none"
            )
            message = reply.choices[0].message
            if not message.tool_calls:
                return message.content
            messages.append(message)
            for call in message.tool_calls:
                result = await client.call_tool_mcp(call.function.name, json.loads(call.function.arguments))
                text = "\n".join(block.text for block in result.content if block.type == "text")
                messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
    raise RuntimeError("The model had no answer after 5 steps.")


card = AgentCard(
    name="Weather and news",
    ### BEGIN SOLUTION
    #> # Fill in the rest of the card.
    description="Answers questions about the weather and the news.",
    version="1.0.0",
    supported_interfaces=[AgentInterface(url=f"{URL}/a2a", protocol_binding="JSONRPC", protocol_version="1.0")],
    capabilities=AgentCapabilities(),
    default_input_modes=["text/plain"],
    default_output_modes=["text/plain"],
    skills=[
        AgentSkill(id="weather", name="Weather", description="The weather in a city, now.", tags=["weather"]),
        AgentSkill(id="search", name="Search", description="What the web says about a topic.", tags=["news"]),
    ],
    ### END SOLUTION
)


class Executor(AgentExecutor):
    async def execute(self, context, event_queue):
        ### BEGIN SOLUTION
        #> raise NotImplementedError  # Replace this line with your code.
        await event_queue.enqueue_event(new_task(context.task_id, context.context_id, TaskState.TASK_STATE_SUBMITTED))
        task = TaskUpdater(event_queue, context.task_id, context.context_id)
        question = context.get_user_input()
        if not question.strip() or len(question) > MAX_QUESTION:
            await task.reject(task.new_agent_message([new_text_part(f"Send 1 to {MAX_QUESTION} characters of text.")]))
            return
        await task.start_work()
        try:
            answer = await ask(question)
        except Exception:
            logging.exception("The agent failed")
            await task.failed(task.new_agent_message([new_text_part("I could not answer. Try again later.")]))
            return
        await task.add_artifact([new_text_part(answer)])
        await task.complete()
        ### END SOLUTION

    async def cancel(self, context, event_queue):
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


if __name__ == "__main__":
    handler = DefaultRequestHandler(Executor(), InMemoryTaskStore(), card)
    app = Starlette(routes=create_agent_card_routes(card) + create_jsonrpc_routes(handler, "/a2a"))
    app.add_middleware(HostOriginGuardMiddleware)
    uvicorn.run(app, host="127.0.0.1", port=PORT)
