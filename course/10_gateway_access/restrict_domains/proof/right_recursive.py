"""httpx's URL parser, and a method that calls itself for each hop."""

import os

import httpx
from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware

HOSTS = set(os.environ["ALLOWED_HOSTS"].lower().split(","))


class Sites(Middleware):
    async def on_call_tool(self, context, call_next, hops=0):
        if context.message.name != "fetch_page":
            return await call_next(context)
        try:
            url = httpx.URL(context.message.arguments["url"])
        except httpx.InvalidURL:
            raise ToolError("Bad URL.") from None
        if hops > 3 or url.scheme != "https" or url.userinfo or url.host.removesuffix(".") not in HOSTS:
            raise ToolError("That page cannot be fetched.")
        result = await call_next(context)
        if result.structured_content and 300 <= result.structured_content["status"] < 400:
            context.message.arguments["url"] = str(url.join(result.structured_content["location"]))
            return await self.on_call_tool(context, call_next, hops + 1)
        return result


create_proxy(os.environ["BACKEND_URL"], middleware=[Sites()]).run()
