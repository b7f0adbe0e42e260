"""The SDK's low-level server, which seals nothing: each ticket is tied to its call here."""

import json
import os
import secrets

import anyio
import mcp_types as T
from fastmcp import Client
from mcp.server import Server
from mcp.server.stdio import stdio_server

FORM = {"type": "object", "properties": {"yes": {"type": "boolean"}}, "required": ["yes"]}
tickets = {}
backend = Client(os.environ["BACKEND_URL"])


def refusal(text):
    return T.CallToolResult(content=[T.TextContent(text=text)], is_error=True)


async def approval(ctx, params, arguments):
    """None if the call may run; otherwise the question, or a refusal."""
    request = json.dumps([params.name, arguments], indent=1)
    if not ctx.session.client_capabilities.elicitation:
        return refusal("This host cannot ask.")
    if ctx.protocol_version < "2026-07-28":
        answer = await ctx.session.elicit_form(request, FORM, ctx.request_id)
    elif params.request_state is None:
        tickets[ticket := secrets.token_hex()] = request
        asks = {"sure": T.ElicitRequest(params=T.ElicitRequestFormParams(message=request, requested_schema=FORM))}
        return T.InputRequiredResult(input_requests=asks, request_state=ticket)
    elif tickets.pop(params.request_state, None) != request:
        return refusal("That approval is not for this call.")
    else:
        answer = params.input_responses["sure"]
    return None if answer.action == "accept" and answer.content["yes"] is True else refusal("Not approved.")


async def call_tool(ctx, params):
    if params.name in ("write_file", "delete_file") and (stop := await approval(ctx, params, params.arguments)):
        return stop
    return await backend.call_tool_mcp(params.name, params.arguments or {})


async def list_tools(ctx, params):
    return T.ListToolsResult(tools=await backend.list_tools())


async def main():
    server = Server("gateway", on_list_tools=list_tools, on_call_tool=call_tool)
    async with backend, stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


anyio.run(main)
