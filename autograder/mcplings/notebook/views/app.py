"""Draws a tool's MCP App in a sandboxed frame, and carries the page's tool calls to the server."""

import asyncio
import base64
import re
from collections import deque
from importlib.resources import files
from typing import Any

import anywidget
import ipywidgets
import traitlets
from fastmcp import Client
from fastmcp.apps import UI_EXTENSION_ID, UI_MIME_TYPE
from fastmcp.client.transports import ClientTransport
from mcp.client.extension import advertise
from mcp.shared.exceptions import MCPError
from mcp_types import INTERNAL_ERROR, INVALID_PARAMS, CallToolResult, TextContent, TextResourceContents, Tool

from mcplings.base.errors import McplingsError, UsageError
from mcplings.client.protocol import Message, as_object
from mcplings.notebook.html import render
from mcplings.notebook.views.connection import as_arguments, connect, find_tool, transport_of
from mcplings.notebook.views.output import as_call, brief, clip, show

ORIGIN = re.compile(r"(https?|wss?)://((\*\.)?[a-z0-9.-]+|\[[0-9a-f:]+\])(:[0-9]+)?/?", re.ASCII | re.IGNORECASE)
SHOWN_CALLS = 10


async def show_app(target: Any, tool: str, arguments: dict[str, Any] | None = None, **client_options: Any) -> None:
    """Call a tool, and draw its page as a host would."""
    transport, sent = transport_of(target), as_arguments({} if arguments is None else arguments)
    options = {"extensions": [advertise(UI_EXTENSION_ID, {"mimeTypes": [UI_MIME_TYPE]})]} | client_options
    async with connect(transport, options) as client:
        uri, page, ui = await page_of(client, find_tool(await client.list_tools(), tool))
        policy = policy_of(as_object(ui.get("csp")))
        result = await client.call_tool_mcp(tool, sent)
    text = clip("\n".join(block.text for block in result.content if isinstance(block, TextContent)))
    call = as_call(tool, sent)
    frame = Frame(document=render("app_frame", page=page, policy=policy), call=call, sent=sent, result=_wire(result))
    host = Host(frame, transport, options)
    about = {"uri": uri, "call": brief(call), "text": text, "policy": policy, "is_error": result.is_error}
    widget = ipywidgets.VBox([frame, ipywidgets.HTML(render("app", live=True, **about)), host.log])
    show(render("app", live=False, **about), f"MCP App {uri}, for {brief(call)}. The model reads:\n{text}", widget)


async def page_of(client: Client[Any], tool: Tool) -> tuple[str, str, Message]:
    """The URI of the tool's page, its HTML, and its `_meta.ui`."""
    uri = _ui(tool.meta).get("resourceUri")
    if not isinstance(uri, str) or not uri.startswith("ui://"):
        raise UsageError(f'{tool.name} names no ui:// resource. Give it app=AppConfig(resource_uri="ui://…").')
    try:
        contents = await client.read_resource(uri)
    except MCPError as error:
        raise UsageError(
            f"{tool.name} names the page {brief(uri)}, which cannot be read: {brief(str(error))}"
        ) from None
    if not contents or contents[0].mime_type != UI_MIME_TYPE:
        raise UsageError(f"The page {brief(uri)} must have the MIME type {UI_MIME_TYPE}.")
    page = contents[0]
    html = page.text if isinstance(page, TextResourceContents) else base64.b64decode(page.blob).decode(errors="replace")
    return uri, html, _ui(page.meta)


def policy_of(csp: Message) -> str:
    def origins(key: str) -> list[str]:
        declared = csp.get(key) or []
        for each in declared if isinstance(declared, list) else [None]:
            # Anything else could add a keyword or a directive of its own.
            if not (isinstance(each, str) and ORIGIN.fullmatch(each)):
                raise UsageError(f"{key} must list origins such as https://example.com, not {brief(repr(declared))}.")
        return list(declared)

    resources = origins("resourceDomains")
    allowed = {
        "script-src": ["'unsafe-inline'", *resources],
        "style-src": ["'unsafe-inline'", *resources],
        "img-src": ["data:", *resources],
        "media-src": ["data:", *resources],
        "font-src": resources,
        "connect-src": origins("connectDomains"),
        "frame-src": origins("frameDomains"),
    }
    directives = {"default-src": ["'none'"]} | {name: values for name, values in allowed.items() if values}
    directives |= {"base-uri": origins("baseUriDomains") or ["'none'"], "form-action": ["'none'"]}
    return "; ".join(f"{name} {' '.join(values)}" for name, values in directives.items())


class Frame(anywidget.AnyWidget):
    """The browser's half, which answers the handshake and passes on tool calls."""

    _esm = files("mcplings.notebook").joinpath("templates/app.js").read_text("utf-8")
    document = traitlets.Unicode().tag(sync=True)
    call = traitlets.Unicode().tag(sync=True)
    sent = traitlets.Dict().tag(sync=True)
    result = traitlets.Dict().tag(sync=True)


class Host:
    """The kernel's half. What comes from the page may have any shape."""

    def __init__(self, frame: Frame, transport: ClientTransport, options: dict[str, Any]) -> None:
        self.frame, self.transport, self.options = frame, transport, options
        self.loop, self.turn = asyncio.get_running_loop(), asyncio.Lock()
        self.calls: deque[str] = deque(maxlen=SHOWN_CALLS)
        self.log = ipywidgets.HTML()
        frame.on_msg(self._on_message)

    def _on_message(self, _: object, request: Message, buffers: object) -> None:
        # JupyterLab may deliver it on another thread, and an in-process server belongs to this loop.
        asyncio.run_coroutine_threadsafe(self._answer(request), self.loop)

    async def _answer(self, request: Message) -> None:
        params = as_object(request.get("params"))
        name, arguments = str(params.get("name")), params.get("arguments", {})
        try:
            result = await self._call(name, as_arguments(arguments))
            reply, outcome = {"result": _wire(result)}, "a tool error" if result.is_error else "a result"
        except McplingsError as error:
            code = INVALID_PARAMS if isinstance(error, UsageError) else INTERNAL_ERROR
            reply, outcome = {"error": {"code": code, "message": str(error)}}, str(error)
        self.calls.append(f"The page called {brief(as_call(name, as_object(arguments)))}: {brief(outcome, 200)}")
        self.log.value = render("note", lines=self.calls)
        self.frame.send({"view": request.get("view"), "reply": {"id": request.get("id"), **reply}})

    async def _call(self, name: str, arguments: Message) -> CallToolResult:
        async with self.turn, connect(self.transport, self.options) as client:
            visibility = _ui(find_tool(await client.list_tools(), name).meta).get("visibility", ["app"])
            if not (isinstance(visibility, list) and "app" in visibility):
                raise UsageError(f'Refused, since the visibility of {name} does not have "app".')
            return await client.call_tool_mcp(name, arguments)


def _ui(meta: object) -> Message:
    return as_object(as_object(meta).get("ui"))


def _wire(result: CallToolResult) -> Message:
    return result.model_dump(mode="json", by_alias=True, exclude_none=True)
