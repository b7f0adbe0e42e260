"""The gateway as an MCP server: tools, resources and prompts, in 2026-07-28 and in the versions before it."""

import sqlite3
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import anyio
import mcp_types as T
from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.server.lowlevel import NotificationOptions
from mcp.server.models import InitializationOptions
from mcp.server.session import ServerSession
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from gateway import authentication
from gateway.backends import Opener
from gateway.call import Call, Caller, Refusal
from gateway.catalog import Catalog
from gateway.guardrails import truncation
from gateway.guardrails.confirmation import Host
from gateway.guardrails.normalize import Result
from gateway.guardrails.rate_limit import RateLimit
from gateway.pipeline import Gateway
from gateway.policy import Policy
from gateway.reads import Reads
from gateway.transports import open_transport

Context = ServerRequestContext[Any]
Page = T.PaginatedRequestParams | None
LEGACY_NOT_FOUND = -32002


@asynccontextmanager
async def running(
    policy: Policy, db: sqlite3.Connection, opener: Opener = open_transport, http: bool = False
) -> AsyncIterator["Front"]:
    """Start the backends, yield the server that stands before them, and stop them afterwards."""
    async with anyio.create_task_group() as tasks:
        local = None if http else policy.local_caller()
        catalog = Catalog(policy, [local.role] if local else policy.all_roles(), db, opener, tasks)
        front = Front(Gateway(policy, catalog, db), local)
        catalog.on_change = lambda: tasks.start_soon(front.announce)
        yield front
        tasks.cancel_scope.cancel()


class Front(Server[Any]):
    def __init__(self, gateway: Gateway, local: Caller | None) -> None:
        self.gateway, self.reads, self.local = gateway, Reads(gateway), local
        self.list_limit = RateLimit()  # Apart from that of calls, since hosts list without being asked to.
        served = gateway.catalog.served
        self.changes = InMemorySubscriptionBus()
        self.legacy_listers: deque[ServerSession] = deque(maxlen=100)
        super().__init__(
            "gateway",
            version="1",
            on_list_tools=self.list_tools,
            on_call_tool=self.call_tool,
            on_list_resources=self.list_resources if served.resources else None,
            on_list_resource_templates=self.list_templates if served.resources else None,
            on_read_resource=self.read_resource if served.resources else None,
            on_list_prompts=self.list_prompts if served.prompts else None,
            on_get_prompt=self.get_prompt if served.prompts else None,
            on_subscriptions_listen=ListenHandler(self.changes),
            get_tool_input_schema=self.input_schema,
        )

    def get_capabilities(self, *args: Any, **kwargs: Any) -> T.ServerCapabilities:
        able = super().get_capabilities(*args, **kwargs)
        # Only changes to tools are announced.
        able.resources = able.resources and T.ResourcesCapability(subscribe=False, list_changed=False)
        able.prompts = able.prompts and T.PromptsCapability(list_changed=False)
        return able

    def caller(self, ctx: Context) -> Caller:
        request: Any = ctx.request
        return self.local or request.scope[authentication.SCOPE_KEY]

    def lister(self, ctx: Context) -> Caller:
        try:
            self.list_limit.take(caller := self.caller(ctx))
        except Refusal as refusal:
            raise MCPError(T.INTERNAL_ERROR, str(refusal)) from None
        return caller

    def input_schema(self, name: str) -> dict[str, Any] | None:
        """For the SDK's check of Mcp-Param headers. Without this, it would list every backend before each call."""
        catalog = self.gateway.catalog
        visible = name in catalog.visible(self.local or authentication.current.get()).tools
        return catalog.entries[name].listed.input_schema if visible and name in catalog.entries else None

    def create_initialization_options(self, *args: Any, **kwargs: Any) -> InitializationOptions:
        return super().create_initialization_options(NotificationOptions(tools_changed=True))

    async def list_tools(self, ctx: Context, params: Page) -> T.ListToolsResult:
        tools = await self.gateway.catalog.list_tools(self.lister(ctx))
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
        call = Call(
            params.name, dict(params.arguments or {}), self.caller(ctx), key=meta.get("gateway/idempotency_key")
        )
        host = Host(ctx.session, ctx.protocol_version, ctx.request_id, params.request_state, params.input_responses)
        result = await self.gateway.handle(call, partial(self.gateway.call_tool, host=host, progress=relay))
        if isinstance(result, T.InputRequiredResult):
            return result
        if ctx.protocol_version not in MODERN_PROTOCOL_VERSIONS and not isinstance(
            result.get("structuredContent"), dict
        ):
            result.pop("structuredContent", None)
        return T.CallToolResult.model_validate(result)

    async def list_resources(self, ctx: Context, params: Page) -> T.ListResourcesResult:
        return T.ListResourcesResult(resources=await self.reads.list_resources(self.lister(ctx)))

    async def list_templates(self, ctx: Context, params: Page) -> T.ListResourceTemplatesResult:
        return T.ListResourceTemplatesResult(resource_templates=await self.reads.list_templates(self.lister(ctx)))

    async def list_prompts(self, ctx: Context, params: Page) -> T.ListPromptsResult:
        return T.ListPromptsResult(prompts=await self.reads.list_prompts(self.lister(ctx)))

    async def read_resource(self, ctx: Context, params: T.ReadResourceRequestParams) -> T.ReadResourceResult:
        call = Call("", {"uri": params.uri}, self.caller(ctx), "resource")
        result = await self.read(ctx, call, self.reads.read_resource)
        notice = {"uri": params.uri, "mimeType": "text/plain"}
        contents = [block.get("resource") or notice | {"text": block["text"]} for block in result["content"]]
        return T.ReadResourceResult.model_validate({"contents": contents, "_meta": result["_meta"]})

    async def get_prompt(self, ctx: Context, params: T.GetPromptRequestParams) -> T.GetPromptResult:
        call = Call(params.name, dict(params.arguments or {}), self.caller(ctx), "prompt")
        result = await self.read(ctx, call, self.reads.get_prompt)
        messages = [{"role": block.pop("role", "user"), "content": block} for block in result["content"]]
        fields = {"messages": messages, "_meta": result["_meta"]}
        return T.GetPromptResult.model_validate(result["structuredContent"] | fields)

    async def read(self, ctx: Context, call: Call, decide: Callable[[Call], Awaitable[Result]]) -> Result:
        """Only a tool has `isError`. For the others, a refusal is a protocol error, with the decisions as its data."""
        result = await self.gateway.handle(call, decide)
        if not result.get("isError"):
            return result
        last, code = call.decisions[-1]["guardrail"], result.get("code")
        missing = call.kind == "resource" and (last == "visibility" or code == LEGACY_NOT_FOUND)
        if missing and ctx.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            code = LEGACY_NOT_FOUND
        elif missing or code == T.INVALID_PARAMS or last in ("visibility", "validation", "paths", "domains"):
            code = T.INVALID_PARAMS
        else:
            code = T.INTERNAL_ERROR
        raise MCPError(code, result["content"][0]["text"], result["_meta"])

    async def announce(self) -> None:
        """Tell hosts that the tool list has changed, as when a slow backend comes up."""
        await self.changes.publish(ToolsListChanged())
        for _ in range(len(self.legacy_listers)):
            with suppress(Exception), anyio.move_on_after(1):  # That host may have left long ago.
                await self.legacy_listers.popleft().send_tool_list_changed()
