"""The gateway as an MCP server: tools/list and tools/call, in 2026-07-28 and in the versions before it."""

import sqlite3
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
import mcp_types as T
from mcp.server import Server, ServerRequestContext
from mcp.server.lowlevel import NotificationOptions
from mcp.server.models import InitializationOptions
from mcp.server.session import ServerSession
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from gateway.backends import Opener
from gateway.call import Call
from gateway.catalog import Catalog
from gateway.guardrails import truncation
from gateway.guardrails.confirmation import Host
from gateway.pipeline import Gateway
from gateway.policy import Policy
from gateway.transports import open_transport

Context = ServerRequestContext[Any]


@asynccontextmanager
async def running(policy: Policy, db: sqlite3.Connection, opener: Opener = open_transport) -> AsyncIterator["Front"]:
    """Start the backends, yield the server that stands before them, and stop them afterwards."""
    async with anyio.create_task_group() as tasks:
        catalog = Catalog(policy, opener, tasks)
        front = Front(Gateway(policy, catalog, db))
        catalog.on_change = lambda: tasks.start_soon(front.announce)
        yield front
        tasks.cancel_scope.cancel()


class Front(Server[Any]):
    def __init__(self, gateway: Gateway) -> None:
        self.gateway = gateway
        self.changes = InMemorySubscriptionBus()
        self.legacy_listers: deque[ServerSession] = deque(maxlen=100)
        super().__init__(
            "gateway",
            version="1",
            on_list_tools=self.list_tools,
            on_call_tool=self.call_tool,
            on_subscriptions_listen=ListenHandler(self.changes),
        )

    def create_initialization_options(self, *args: Any, **kwargs: Any) -> InitializationOptions:
        return super().create_initialization_options(NotificationOptions(tools_changed=True))

    async def list_tools(self, ctx: Context, params: T.PaginatedRequestParams | None) -> T.ListToolsResult:
        tools = await self.gateway.catalog.list_tools()
        if ctx.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            self.legacy_listers.append(ctx.session)
            # Before 2026-07-28, structured output could only be an object.
            tools = [
                tool
                if (tool.output_schema or {}).get("type") == "object"
                else tool.model_copy(update={"output_schema": None})
                for tool in tools
            ]
        return T.ListToolsResult(tools=tools)

    async def call_tool(
        self, ctx: Context, params: T.CallToolRequestParams
    ) -> T.CallToolResult | T.InputRequiredResult:
        async def relay(progress: float, total: float | None, message: str | None) -> None:
            clean = message and truncation.cut(self.gateway.redactor.text(message), 1000)
            await ctx.session.report_progress(progress, total, clean)

        meta: dict[str, Any] = dict(ctx.meta or {})
        call = Call(params.name, dict(params.arguments or {}), key=meta.get("gateway/idempotency_key"))
        host = Host(ctx.session, ctx.protocol_version, ctx.request_id, params.request_state, params.input_responses)
        result = await self.gateway.handle(call, host, relay)
        if isinstance(result, T.InputRequiredResult):
            return result
        if ctx.protocol_version not in MODERN_PROTOCOL_VERSIONS and not isinstance(
            result.get("structuredContent"), dict
        ):
            result.pop("structuredContent", None)
        return T.CallToolResult.model_validate(result)

    async def announce(self) -> None:
        """Tell hosts that the tool list has changed, as when a slow backend comes up."""
        await self.changes.publish(ToolsListChanged())
        for _ in range(len(self.legacy_listers)):
            with suppress(Exception), anyio.move_on_after(1):  # That host may have left long ago.
                await self.legacy_listers.popleft().send_tool_list_changed()
