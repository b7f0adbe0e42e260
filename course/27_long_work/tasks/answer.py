import asyncio
import os
import uuid
from datetime import UTC, datetime

import httpx
import mcp_types as T
from fastmcp import FastMCP
from fastmcp.exceptions import FastMCPError, ToolError
from fastmcp.server.extensions import MethodBinding, ServerExtension
from fastmcp.tools import ToolResult
from mcp.shared.exceptions import MCPError

TASKS = "io.modelcontextprotocol/tasks"

mcp = FastMCP("reports", mask_error_details=True)


@mcp.tool
async def build_report(month: str) -> str:
    """Work out a month's sales and refunds. This takes minutes."""
    lines = []
    async with httpx.AsyncClient(base_url=os.environ["ACCOUNTS_URL"], timeout=600) as accounts:
        for part in ("sales", "refunds"):
            response = await accounts.get(f"/{part}", params={"month": month})
            if response.status_code != 200:
                raise ToolError(f"There are no {part} for {month}.")
            lines.append(f"{part}: {response.text}")
    return "\n".join(lines)


@mcp.tool
def currency() -> str:
    """Say which currency the reports are in."""
    return "EUR"


def now() -> str:
    return datetime.now(UTC).isoformat()


def on_the_wire(result: ToolResult) -> dict:
    whole = T.CallToolResult(
        content=result.content, structured_content=result.structured_content, is_error=result.is_error
    )
    return whole.model_dump(mode="json", by_alias=True, exclude_none=True)


class TaskParams(T.RequestParams):
    task_id: str


class Tasks(ServerExtension):
    identifier = TASKS

    def __init__(self):
        self.tasks = {}  # By id: what a host is told.
        self.jobs = {}  # By id: the asyncio task that does the work.

    def methods(self):
        return [
            MethodBinding("tasks/get", TaskParams, self.get),
            MethodBinding("tasks/cancel", TaskParams, self.cancel),
        ]

    def new_task(self) -> dict:
        task = {"taskId": str(uuid.uuid4()), "status": "working", "createdAt": now(), "lastUpdatedAt": now()}
        self.tasks[task["taskId"]] = task
        task.update(ttlMs=None, pollIntervalMs=1000)
        return task

    def find(self, request, params) -> dict:
        if self.client_settings(request) is None:
            raise MCPError(-32021, "Declare the extension.", {"requiredCapabilities": {"extensions": {TASKS: {}}}})
        if params.task_id not in self.tasks:
            raise MCPError(-32602, "There is no such task.")
        return self.tasks[params.task_id]

    async def intercept_tool_call(self, params, context, call_next):
        """Runs in place of each tool. The tool's name is params.name, and call_next() runs it."""
        ### BEGIN SOLUTION
        #> return await call_next()
        if params.name != "build_report" or context.client_extension_settings(TASKS) is None:
            return await call_next()
        task = self.new_task()
        self.jobs[task["taskId"]] = asyncio.create_task(self.work(task, call_next))
        return task | {"resultType": "task"}

    async def work(self, task, call_next):
        try:
            result = await call_next()
        except FastMCPError as error:  # A ToolError, or arguments that do not fit.
            result = ToolResult(str(error), is_error=True)
        task.update(status="completed", result=on_the_wire(result), lastUpdatedAt=now())
        ### END SOLUTION

    async def get(self, request, params):
        return self.find(request, params)

    async def cancel(self, request, params):
        task = self.find(request, params)
        ### BEGIN SOLUTION
        #> # Stop the work, and write that down in task.
        if task["status"] == "working":
            self.jobs[params.task_id].cancel()
            task.update(status="cancelled", lastUpdatedAt=now())
        ### END SOLUTION
        return {}


mcp.add_extension(Tasks())

if __name__ == "__main__":
    mcp.run()
