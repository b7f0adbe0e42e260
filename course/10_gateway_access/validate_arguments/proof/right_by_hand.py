"""No schema library, and an error result in place of an exception."""

import os
import re

from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware
from fastmcp.tools import ToolResult

TYPES = {"string": (str,), "integer": (int,), "number": (int, float), "boolean": (bool,)}
TYPES |= {"null": (type(None),), "array": (list,), "object": (dict,)}


def fits(value, rule):
    if "anyOf" in rule:
        return any(fits(value, each) for each in rule["anyOf"])
    kinds = rule["type"] if isinstance(rule["type"], list) else [rule["type"]]
    if not any(type(value) in TYPES[kind] for kind in kinds) or value not in rule.get("enum", [value]):
        return False
    if value != rule.get("const", value):
        return False
    match value:
        case str():
            sized = rule.get("minLength", 0) <= len(value) <= rule.get("maxLength", len(value))
            return sized and re.search(rule.get("pattern", ""), value)
        case list():
            repeats = rule.get("uniqueItems") and any(value.count(item) > 1 for item in value)
            return not repeats and len(value) <= rule.get("maxItems", len(value))
        case int() | float():
            if "multipleOf" in rule and value % rule["multipleOf"]:
                return False
            above = value > rule.get("exclusiveMinimum", value - 1)
            return above and rule.get("minimum", value) <= value <= rule.get("maximum", value)
    return True


def wrong_fields(name, value, rule, definitions):
    if "$ref" in rule:
        rule = definitions[rule["$ref"].rpartition("/")[2]]
    if not fits(value, rule):
        yield name
    elif "anyOf" in rule:
        yield from wrong_fields(name, value, next(each for each in rule["anyOf"] if fits(value, each)), definitions)
    elif isinstance(value, list):
        for item, part in zip(value, rule.get("prefixItems") or [rule["items"]] * len(value), strict=False):
            yield from wrong_fields(name, item, part, definitions)
    elif isinstance(value, dict):
        yield from set(rule.get("required", [])) - set(value)
        for key, item in value.items():
            yield from set(rule.get("dependentRequired", {}).get(key, [])) - set(value)
            if isinstance(part := rule.get("properties", {}).get(key, rule.get("additionalProperties")), dict):
                yield from wrong_fields(key, item, part, definitions)
            elif part is False:
                yield key


class Strict(Middleware):
    async def on_call_tool(self, context, call_next):
        tools = {tool.name: tool.parameters for tool in await proxy.list_tools()}
        if context.message.name in tools:
            schema, given = tools[context.message.name], context.message.arguments
            bad = [*wrong_fields("arguments", given, schema, schema.get("$defs"))]
            bad += given.keys() - schema.get("properties", {}).keys()
            if bad:
                return ToolResult(f"Look again at {bad}", is_error=True)
        return await call_next(context)


proxy = create_proxy(os.environ["BACKEND_URL"], middleware=[Strict()])
proxy.run()
