"""It keeps no status, and reads it from the asyncio task each time."""

import asyncio
import os
import secrets
from datetime import UTC, datetime

import httpx
import mcp_types as T
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.extensions import MethodBinding, ServerExtension
from mcp.shared.exceptions import MCPError

mcp, jobs = FastMCP("reports"), {}
mcp.tool(lambda: "EUR", name="currency")


@mcp.tool
async def build_report(month: str) -> str:
    async def ask(part):
        async with httpx.AsyncClient(timeout=600) as http:
            response = await http.get(f"{os.environ['ACCOUNTS_URL']}/{part}", params={"month": month})
        if response.is_error:
            raise ToolError(f"There are no {part} for {month}.")
        return f"{part}: {response.text}"

    return f"{await ask('sales')}\n{await ask('refunds')}"


class Params(T.RequestParams):
    task_id: str


def state(name):
    if name not in jobs:
        raise MCPError(-32602, "Unknown task")
    job, now = jobs[name], datetime.now(UTC).isoformat()
    task = {"taskId": name, "createdAt": now, "lastUpdatedAt": now, "ttlMs": None}
    if not job.done() or job.cancelled():
        return task | {"status": "cancelled" if job.cancelled() else "working"}
    if error := job.exception():
        result = {"content": [{"type": "text", "text": f"Failed: {error}"}], "isError": True}
    else:
        result = job.result().to_mcp_result().model_dump(by_alias=True, exclude_none=True)
    return task | {"status": "completed", "result": result}


async def get(request, params):
    return state(params.task_id)


async def cancel(request, params):
    state(params.task_id)
    jobs[params.task_id].cancel()
    return {}


class Tasks(ServerExtension):
    identifier = "io.modelcontextprotocol/tasks"

    def methods(self):
        return [MethodBinding("tasks/get", Params, get), MethodBinding("tasks/cancel", Params, cancel)]

    async def intercept_tool_call(self, params, context, call_next):
        if context.client_extension_settings(self.identifier) is not None and params.name == "build_report":
            jobs[name := secrets.token_hex()] = asyncio.ensure_future(call_next())
            return {"resultType": "task", **state(name)}
        return await call_next()


mcp.add_extension(Tasks())
mcp.run()
