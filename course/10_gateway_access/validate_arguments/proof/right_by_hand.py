"""No schema library, and an error result in place of an exception."""

import os

from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware
from fastmcp.tools import ToolResult

TYPES = {"string": (str,), "integer": (int,), "number": (int, float), "boolean": (bool,)}


def fits(value, rule):
    if type(value) not in TYPES[rule["type"]]:
        return False
    return rule.get("minimum", value) <= value <= rule.get("maximum", value)


class Strict(Middleware):
    async def on_call_tool(self, context, call_next):
        tools = {tool.name: tool.parameters for tool in await proxy.list_tools()}
        if context.message.name in tools:
            schema, given = tools[context.message.name], context.message.arguments
            rules = schema["properties"]
            bad = [name for name in schema["required"] if name not in given]
            bad += [name for name, value in given.items() if name not in rules or not fits(value, rules[name])]
            if bad:
                return ToolResult(f"Look again at {bad}", is_error=True)
        return await call_next(context)


proxy = create_proxy(os.environ["BACKEND_URL"], middleware=[Strict()])
proxy.run()
