"""A table of digests, with no names."""

import asyncio
import hashlib
import os
import pprint
import sqlite3
import sys

from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware

db = sqlite3.connect(os.environ["PINS_FILE"])
db.execute("CREATE TABLE IF NOT EXISTS pins (digest)")
gateway = create_proxy(os.environ["BACKEND_URL"])


def digest(tool):
    hints = tool.annotations and tool.annotations.model_dump()
    parts = [tool.name, tool.title, tool.description, tool.parameters, tool.output_schema, hints]
    return (hashlib.blake2b(pprint.pformat(parts).encode()).digest(),)


def pinned(tool):
    return db.execute("SELECT 1 FROM pins WHERE digest = ?", digest(tool)).fetchone()


class Pinned(Middleware):
    async def on_list_tools(self, context, call_next):
        return list(filter(pinned, await call_next(context)))

    async def on_call_tool(self, context, call_next):
        for tool in await gateway.list_tools(run_middleware=False):
            if tool.name == context.message.name and pinned(tool):
                return await call_next(context)
        raise ToolError("This tool changed.")


if "--approve" in sys.argv:
    with db:
        db.execute("DELETE FROM pins")
        db.executemany("INSERT INTO pins VALUES (?)", map(digest, asyncio.run(gateway.list_tools())))
else:
    gateway.add_middleware(Pinned())
    gateway.run()
