"""No schema library, and an error result in place of an exception."""

import os

from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware
from fastmcp.tools import ToolResult

TYPES = {"string": (str,), "integer": (int,), "number": (int, float), "boolean": (bool,)}
TYPES |= {"null": (type(None),), "array": (list,), "object": (dict,)}


def fits(value, rule):
    kinds = rule["type"] if isinstance(rule["type"], list) else [rule["type"]]
    if not any(type(value) in TYPES[kind] for kind in kinds) or value not in rule.get("enum", [value]):
        return False
    match value:
        case str():
            return rule.get("minLength", 0) <= len(value) <= rule.get("maxLength", len(value))
        case list():
            return all(fits(item, rule["items"]) for item in value)
        case dict():
            inner = [fits(value[name], part) for name, part in rule.get("properties", {}).items() if name in value]
            return all(inner) and set(rule.get("required", [])) <= set(value)
        case int() | float():
            above = value > rule.get("exclusiveMinimum", value - 1)
            return above and rule.get("minimum", value) <= value <= rule.get("maximum", value)
    return True


class Strict(Middleware):
    async def on_call_tool(self, context, call_next):
        tools = {tool.name: tool.parameters for tool in await proxy.list_tools()}
        if context.message.name in tools:
            schema, given = tools[context.message.name], context.message.arguments
            rules = schema.get("properties", {})
            bad = [name for name in schema.get("required", []) if name not in given]
            bad += [name for name, value in given.items() if name not in rules or not fits(value, rules[name])]
            if bad:
                return ToolResult(f"Look again at {bad}", is_error=True)
        return await call_next(context)


proxy = create_proxy(os.environ["BACKEND_URL"], middleware=[Strict()])
proxy.run()
