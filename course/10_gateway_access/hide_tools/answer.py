import os

from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware

RESEARCHER = {"get_weather", "web_search", "fetch_page"}
READER = {"read_file", "list_directory"}
ROLES = {"researcher": RESEARCHER, "reader": READER, "assistant": RESEARCHER | READER | {"write_file", "send_alert"}}
ROLE = os.environ.get("GATEWAY_ROLE")

gateway = create_proxy(os.environ["BACKEND_URL"])


class HideTools(Middleware):
    async def on_list_tools(self, context, call_next):
        tools = await call_next(context)
        ### BEGIN SOLUTION
        #> return tools  # Each has a .name.
        return [tool for tool in tools if tool.name in ROLES.get(ROLE, set())]
        ### END SOLUTION

    async def on_call_tool(self, context, call_next):
        ### BEGIN SOLUTION
        #> # The tool's name is context.message.name. Refuse with: raise ToolError("why")
        if context.message.name not in ROLES.get(ROLE, set()):
            raise ToolError(f"Unknown tool: {context.message.name!r}")
        ### END SOLUTION
        return await call_next(context)


gateway.add_middleware(HideTools())

if __name__ == "__main__":
    gateway.run()
