import asyncio
import hashlib
import json
import os
import sys
from pathlib import Path

from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware

PINS_FILE = Path(os.environ["PINS_FILE"])

gateway = create_proxy(os.environ["BACKEND_URL"])


def definition(tool) -> dict:
    """The parts of a tool that count, as plain JSON values."""
    parts = {"name", "title", "description", "input_schema", "output_schema", "annotations"}
    return tool.to_mcp_tool().model_dump(mode="json", include=parts)


def fingerprint(tool) -> str:
    ### BEGIN SOLUTION
    #> return ""
    text = json.dumps(definition(tool), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()
    ### END SOLUTION


async def approve() -> None:
    gateway.provider_error_strategy = "raise"  # Or a backend that is down has "no tools", and every pin is lost.
    tools = await gateway.list_tools(run_middleware=False)
    ### BEGIN SOLUTION
    #> print(f"Nothing is saved yet for these {len(tools)} tools.")
    PINS_FILE.write_text(json.dumps({tool.name: fingerprint(tool) for tool in tools}))
    ### END SOLUTION


class Pinned(Middleware):
    async def on_list_tools(self, context, call_next):
        tools = await call_next(context)
        ### BEGIN SOLUTION
        #> return tools
        pins = json.loads(PINS_FILE.read_text()) if PINS_FILE.exists() else {}
        return [tool for tool in tools if pins.get(tool.name) == fingerprint(tool)]
        ### END SOLUTION

    async def on_call_tool(self, context, call_next):
        ### BEGIN SOLUTION
        #> # The tool's name is context.message.name.
        if context.message.name not in [tool.name for tool in await gateway.list_tools()]:
            raise ToolError("That tool is new or has changed. A person must approve it first.")
        ### END SOLUTION
        return await call_next(context)


gateway.add_middleware(Pinned())

if __name__ == "__main__":
    if "--approve" in sys.argv:
        asyncio.run(approve())
    else:
        gateway.run()
