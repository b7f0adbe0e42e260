"""It remembers the tickets that are spent, not those that are open, and has a form of its own."""

import os
import uuid

import mcp_types as T
from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware
from fastmcp.tools.base import InputRequiredToolResult

FORM = {"type": "object", "properties": {"ok": {"type": "boolean"}}}
spent = set()


class Ask(Middleware):
    async def on_call_tool(self, context, call_next):
        ctx, call = context.fastmcp_context, context.message
        if call.name in ("write_file", "delete_file"):
            if ctx.session.client_capabilities.elicitation is None:
                raise ToolError("Nobody to ask.")
            text = "\n".join([call.name, *(f"{name} = {value!r}" for name, value in call.arguments.items())])
            if ctx.request_context.protocol_version < "2026":
                answer = await ctx.session.elicit_form(text, FORM, ctx.request_id)
            elif ctx.request_state is None:
                asks = {"q": T.ElicitRequest(params=T.ElicitRequestFormParams(message=text, requested_schema=FORM))}
                ticket = str(uuid.uuid4())
                return InputRequiredToolResult(T.InputRequiredResult(input_requests=asks, request_state=ticket))
            elif ctx.request_state in spent:
                raise ToolError("That approval is spent.")
            else:
                spent.add(ctx.request_state)
                answer = ctx.input_responses["q"]
            if (answer.action, answer.content) != ("accept", {"ok": True}):
                raise ToolError("No.")
        return await call_next(context)


create_proxy(os.environ["BACKEND_URL"], mode="legacy", middleware=[Ask()]).run()
