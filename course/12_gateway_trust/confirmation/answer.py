import json
import os
import secrets

import mcp_types as T
from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware
from fastmcp.tools.base import InputRequiredToolResult

RISKY = {"write_file", "delete_file"}
FORM = {"type": "object", "properties": {"approve": {"type": "boolean"}}, "required": ["approve"]}
open_tickets = set()

gateway = create_proxy(os.environ["BACKEND_URL"], mode="legacy")  # So that our tickets stay here.


def can_ask(ctx):
    """Whether the host has said that it can put a question to its user."""
    return ctx.session.check_client_capability(T.ClientCapabilities(elicitation=T.ElicitationCapability()))


def is_modern(ctx):
    return ctx.request_context.protocol_version >= "2026-07-28"


def question(message, ticket):
    """Return this to ask. The host calls again, with ctx.request_state and ctx.input_responses["approval"]."""
    ask = T.ElicitRequest(params=T.ElicitRequestFormParams(message=message, requested_schema=FORM))
    return InputRequiredToolResult(T.InputRequiredResult(input_requests={"approval": ask}, request_state=ticket))


class Confirm(Middleware):
    async def on_call_tool(self, context, call_next):
        ctx = context.fastmcp_context
        ### BEGIN SOLUTION
        #> # Your code here.
        if context.message.name not in RISKY:
            return await call_next(context)
        if not can_ask(ctx):
            raise ToolError("This call needs a person's approval, and this host cannot ask for it.")
        message = f"Run {context.message.name}?\n{json.dumps(context.message.arguments)}"
        if not is_modern(ctx):
            answer = await ctx.elicit(message, response_type=bool)
            approved = answer.action == "accept" and answer.data
        elif ctx.request_state in open_tickets:
            open_tickets.remove(ctx.request_state)
            answer = ctx.input_responses["approval"]
            approved = answer.action == "accept" and answer.content["approve"] is True
        else:
            ticket = secrets.token_urlsafe()
            open_tickets.add(ticket)
            return question(message, ticket)
        if not approved:
            raise ToolError("The person did not approve this call, so nothing was run.")
        ### END SOLUTION
        return await call_next(context)


gateway.add_middleware(Confirm())

if __name__ == "__main__":
    gateway.run()
