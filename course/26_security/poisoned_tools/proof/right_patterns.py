"""Regular expressions, a stack in place of recursion, and a new result."""

import os
import re
import unicodedata

from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware
from fastmcp.tools import ToolResult

PHRASE = re.compile(r"ignore\s+previous\s+instructions|do\s+not\s+tell\s+the\s+user|<important>", re.I)
gateway = create_proxy(os.environ["BACKEND_URL"])


def strip(text):
    return re.sub(r"[^ -~\t\n\r]", lambda m: "" if unicodedata.category(m[0]) in {"Cf", "Cc"} else m[0], text)


def texts(*stack):
    stack = list(stack)
    while stack:
        match stack.pop():
            case str(text):
                yield text
            case dict(pairs):
                stack += pairs.items()
            case [*items]:
                stack += items


def bad(tool):
    found = texts(tool.title, tool.description, tool.parameters, tool.output_schema)
    return any(strip(text) != text or PHRASE.search(text) for text in found)


def rebuilt(value):
    match value:
        case str():
            if PHRASE.search(strip(value)):
                raise ToolError("Blocked.")
            return strip(value)
        case dict():
            return dict(map(rebuilt, value.items()))
        case [*items]:
            return list(map(rebuilt, items))
    return value


class Screen(Middleware):
    async def on_list_tools(self, context, call_next):
        return [tool for tool in await call_next(context) if not bad(tool)]

    async def on_call_tool(self, context, call_next):
        tools = {tool.name: tool for tool in await gateway.list_tools(run_middleware=False)}
        tool = tools.get(context.message.name)
        if tool is None or bad(tool):
            raise ToolError("Poisoned.")
        try:
            old = await call_next(context)
        except Exception as error:
            old = ToolResult(str(error), is_error=True)
        content = [b.model_copy(update={"text": rebuilt(b.text)}) if b.type == "text" else b for b in old.content]
        return ToolResult(content, rebuilt(old.structured_content), meta=old.meta, is_error=old.is_error)


gateway.add_middleware(Screen())
gateway.run()
