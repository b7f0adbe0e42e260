import asyncio
import json
import os
import sqlite3
from collections import defaultdict

import mcp_types as T
from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware
from fastmcp.tools import ToolResult

db = sqlite3.connect(os.environ["GATEWAY_STATE"], isolation_level=None)  # Each statement is saved at once.
db.execute("CREATE TABLE IF NOT EXISTS keys (key TEXT PRIMARY KEY, fingerprint TEXT, result TEXT)")
locks = defaultdict(asyncio.Lock)  # locks[key] is that key's own lock.

gateway = create_proxy(os.environ["BACKEND_URL"])


def key_of(context):
    """The call's key, or None if it has none or an empty one."""
    return (context.fastmcp_context.request_context.meta or {}).get("gateway/idempotency_key") or None


def pack(result):
    """A result as text, to be stored."""
    return T.CallToolResult(**dict(result)).model_dump_json(by_alias=True)


def unpack(text):
    """A stored result, ready to be returned."""
    return ToolResult.from_mcp_result(T.CallToolResult.model_validate_json(text))


class RunOnce(Middleware):
    async def on_call_tool(self, context, call_next):
        key = key_of(context)
        ### BEGIN SOLUTION
        #> return await call_next(context)
        if key is None:
            return await call_next(context)
        fingerprint = json.dumps([context.message.name, context.message.arguments], sort_keys=True)
        async with locks[key]:
            row = db.execute("SELECT fingerprint, result FROM keys WHERE key = ?", [key]).fetchone()
            if row is None:
                db.execute("INSERT INTO keys VALUES (?, ?, NULL)", [key, fingerprint])
                result = await call_next(context)
                db.execute("UPDATE keys SET result = ? WHERE key = ?", [pack(result), key])
                return result
        if row[0] != fingerprint:
            raise ToolError("This key was used for a different call. Use a new key.")
        if row[1] is None:
            raise ToolError("The first call with this key was cut off. Check whether it took effect.")
        return unpack(row[1])
        ### END SOLUTION


gateway.add_middleware(RunOnce())

if __name__ == "__main__":
    gateway.run()
