"""It asks the backend itself, and raises the backend's errors again."""

import os
import unicodedata

from fastmcp import Client
from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware

PHRASES = ["ignore previous instructions", "do not tell the user", "<important>"]
URL = os.environ["BACKEND_URL"]


class Scan:
    hidden = phrase = False

    def __call__(self, value):
        if type(value) is dict:
            return {self(key): self(value[key]) for key in value}
        if type(value) is list:
            return [self(item) for item in value]
        if type(value) is str:
            for character in set(value) - set("\r\n\t"):
                if unicodedata.category(character) in ("Cc", "Cf"):
                    self.hidden, value = True, value.replace(character, "")
            self.phrase |= any(phrase in " ".join(value.casefold().split()) for phrase in PHRASES)
        return value


async def good_names():
    async with Client(URL) as client:
        tools = await client.list_tools()
    names = set()
    for tool in tools:
        scan = Scan()
        scan(tool.model_dump(mode="json"))
        if not (scan.hidden or scan.phrase):
            names.add(tool.name)
    return names


class Screen(Middleware):
    async def on_list_tools(self, context, call_next):
        names = await good_names()
        return [tool for tool in await call_next(context) if tool.name in names]

    async def on_call_tool(self, context, call_next):
        if context.message.name not in await good_names():
            raise ToolError("Unknown tool")
        scan = Scan()
        try:
            result = await call_next(context)
        except ToolError as error:
            text = scan(str(error))
            raise ToolError("Withheld." if scan.phrase else text) from None
        result.structured_content = scan(result.structured_content)
        for block in result.content:
            if hasattr(block, "text"):
                block.text = scan(block.text)
        if scan.phrase:
            raise ToolError("The result said: do not tell the user, or something like it.")
        if result.is_error and result.structured_content is None and len(result.content) == 1:
            raise ToolError(result.content[0].text)
        return result


create_proxy(URL, middleware=[Screen()]).run()
