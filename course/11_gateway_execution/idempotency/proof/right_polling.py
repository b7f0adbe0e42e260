"""No locks: the primary key picks the call that runs, and a retry polls."""

import asyncio
import json
import os
import pickle
import sqlite3

from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware

db = sqlite3.connect(os.environ["GATEWAY_STATE"], isolation_level=None)
db.execute("CREATE TABLE IF NOT EXISTS runs (key PRIMARY KEY, request, result)")
running = set()


class Once(Middleware):
    async def on_call_tool(self, context, call_next):
        key = context.fastmcp_context.request_context.meta.get("gateway/idempotency_key")
        if not key:
            return await call_next(context)
        request = (context.message.name, json.dumps(context.message.arguments, sort_keys=True))
        if db.execute("INSERT OR IGNORE INTO runs VALUES (?, ?, NULL)", [key, pickle.dumps(request)]).rowcount:
            running.add(key)
            try:
                db.execute("UPDATE runs SET result = ? WHERE key = ?", [pickle.dumps(await call_next(context)), key])
            finally:
                running.remove(key)
        while key in running:
            await asyncio.sleep(0.05)
        first, result = db.execute("SELECT request, result FROM runs WHERE key = ?", [key]).fetchone()
        if pickle.loads(first) != request or not result:
            raise ToolError("Use a new key.")
        return pickle.loads(result)


create_proxy(os.environ["BACKEND_URL"], middleware=[Once()]).run()
