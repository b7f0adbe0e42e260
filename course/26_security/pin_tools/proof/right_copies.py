"""It keeps whole definitions, one to a line, and reads them once."""

import asyncio
import json
import os
import sys

from fastmcp import Client
from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware

URL, PINS = os.environ["BACKEND_URL"], os.environ["PINS_FILE"]


async def current():
    async with Client(URL) as client:
        return {
            tool.name: json.dumps(tool.model_dump(mode="json"), sort_keys=True) for tool in await client.list_tools()
        }


class Pinned(Middleware):
    approved = []

    async def names(self):
        return {name for name, line in (await current()).items() if line in self.approved}

    async def on_list_tools(self, context, call_next):
        names = await self.names()
        return [tool for tool in await call_next(context) if tool.name in names]

    async def on_call_tool(self, context, call_next):
        if context.message.name in await self.names():
            return await call_next(context)
        raise ToolError("Not approved")


if sys.argv[1:]:
    with open(PINS, "w") as file:
        file.writelines(line + "\n" for line in asyncio.run(current()).values())
else:
    if os.path.exists(PINS):
        with open(PINS) as file:
            Pinned.approved = file.read().splitlines()
    create_proxy(URL, middleware=[Pinned()]).run()
