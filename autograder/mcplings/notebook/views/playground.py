"""A form made from a tool's schema, a Call button, and the result."""

import asyncio
import functools
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import ipywidgets
from fastmcp.client.transports import ClientTransport
from mcp_types import Tool

from mcplings.base.errors import McplingsError, UsageError
from mcplings.base.text import shorten
from mcplings.notebook.html import render
from mcplings.notebook.views.connection import as_arguments, connect, find_tool, transport_of
from mcplings.notebook.views.fields import fields_of
from mcplings.notebook.views.form import BUTTON, LOOK, Group
from mcplings.notebook.views.output import clip, compact, pretty, show
from mcplings.notebook.views.result import call

TYPING_SECONDS = 0.2
"""The browser holds back a field's last keystrokes for a moment, so Enter can overtake them."""


async def playground(
    target: Any, tool: str | None = None, arguments: dict[str, Any] | None = None, **client_options: Any
) -> None:
    """Try a server's tools in a form. With `arguments`, the form is filled in and the call is made once."""
    transport = transport_of(target)
    sent = None if arguments is None else as_arguments(arguments)
    async with connect(transport, client_options) as client:
        tools = await client.list_tools()
        chosen = find_tool(tools, tool)
        outcome = None if sent is None else await call(client, chosen.name, sent)
    view = Playground(tools, chosen, functools.partial(call_server, transport, client_options))
    view.fill(sent or {})
    view.result.value = render("outcome", outcome=outcome) if outcome else ""
    fields = fields_of(chosen.input_schema)
    others = [each.name for each in tools if each is not chosen]
    values = {name: clip(compact(value), 500) for name, value in (sent or {}).items()}
    html = render("playground", tool=chosen, fields=fields, values=values, others=others, outcome=outcome)
    lines = [f"Playground: {chosen.name}", *(f"  {field.name}: {field.rules}" for field in fields)]
    show(html, "\n".join([*lines, str(outcome)] if outcome else lines), view.widget)


async def call_server(transport: ClientTransport, options: dict[str, Any], tool: str, arguments: dict[str, Any]) -> str:
    logged = len(_log(transport))
    try:
        async with connect(transport, options) as client:
            shown = render("outcome", outcome=await call(client, tool, arguments))
    except McplingsError as error:
        shown = render("problem", text=str(error))
    return with_prints(shown, _log(transport)[logged:])


def _log(transport: ClientTransport) -> str:
    log = getattr(transport, "log_file", None)
    return log.read_text(encoding="utf-8", errors="replace") if isinstance(log, Path) and log.exists() else ""


def with_prints(html: str, printed: str) -> str:
    return html + (render("printed", text=shorten(printed.strip(), 3000)) if printed.strip() else "")


class Playground:
    def __init__(self, tools: list[Tool], chosen: Tool, send: Callable[[str, dict[str, Any]], Awaitable[str]]) -> None:
        """`send` makes a call, and gives what came of it as HTML."""
        self.tools, self.send = tools, send
        self.loop = asyncio.get_running_loop()
        self.picker = ipywidgets.Dropdown(
            description="Tool", options=[tool.name for tool in tools], value=chosen.name, **LOOK
        )
        self.about, self.body, self.result = ipywidgets.HTML(), ipywidgets.VBox(), ipywidgets.HTML()
        self.json = ipywidgets.Textarea(description="Arguments", rows=5, **LOOK)
        self.as_json = ipywidgets.Checkbox(description="Edit as JSON, to send anything", indent=False)
        self.button = ipywidgets.Button(description="Call", button_style="primary", layout=BUTTON | {"width": "90px"})
        self.turn = asyncio.Lock()
        self.picker.observe(lambda _: self._pick(), "value")
        self.as_json.observe(lambda _: self._switch(), "value")
        self.button.on_click(lambda _: self._start())
        self._pick()
        actions = ipywidgets.HBox([self.button, self.as_json], layout={"margin": "4px 0 4px 148px", "grid_gap": "12px"})
        self.widget = ipywidgets.VBox([self.picker, self.about, self.body, actions, self.result])

    def fill(self, arguments: dict[str, Any]) -> None:
        """What the form cannot hold, such as a choice that is not on its list, is shown as JSON."""
        self.as_json.value = bool(arguments) and not self._fits(arguments)
        self.json.value = pretty(arguments, 44)

    def arguments(self) -> dict[str, Any]:
        if not self.as_json.value:
            return as_arguments(self.form.get())
        try:
            return as_arguments(json.loads(self.json.value))
        except ValueError as error:
            raise UsageError(f"The arguments are not valid JSON, so nothing was sent: {error}.") from None

    def _fits(self, arguments: Any) -> bool:
        self.form.set(arguments)
        return json.dumps(self.form.get(), sort_keys=True) == json.dumps(arguments, sort_keys=True)

    def _pick(self) -> None:
        tool = find_tool(self.tools, self.picker.value)
        self.as_json.value = False
        self.form = Group(fields_of(tool.input_schema))
        self.about.value = render("about", text=clip(tool.description or "This tool has no description.", 1000))
        self._call_on_enter(self.form.widget)
        self.body.children = [self.form.widget]
        self.result.value = ""

    def _switch(self) -> None:
        if self.as_json.value:
            self.json.value = pretty(self.form.get(), 44)
        else:
            with suppress(ValueError):  # The form then keeps what it had.
                self.form.set(json.loads(self.json.value))
        self.body.children = [self.json if self.as_json.value else self.form.widget]

    def _call_on_enter(self, widget: ipywidgets.Widget) -> None:
        if isinstance(widget, ipywidgets.Text):
            widget.on_msg(self._on_message)
        elif isinstance(widget, ipywidgets.Box):
            widget.observe(self._on_new_rows, "children")
            for child in widget.children:
                self._call_on_enter(child)

    def _on_new_rows(self, change: Any) -> None:
        self._call_on_enter(change.owner)

    def _on_message(self, _: object, content: dict[str, Any], buffers: object) -> None:
        if content.get("event") == "submit":
            self._start(after=TYPING_SECONDS)

    def _start(self, after: float = 0) -> None:
        # JupyterLab may deliver a click on another thread, and an in-process server belongs to this loop.
        self.running = asyncio.run_coroutine_threadsafe(self._call(after), self.loop)

    async def _call(self, after: float) -> None:
        """One that is asked for during another waits its turn. The button stays enabled, or it would lose the focus."""
        await asyncio.sleep(after)
        try:
            tool, arguments = self.picker.value, self.arguments()
        except UsageError as error:
            self.result.value = render("problem", text=str(error))
            return
        async with self.turn:
            self.result.value = render("note", lines=["Calling… To give up, press the notebook's Stop button."])
            try:
                self.result.value = await self.send(tool, arguments)
            except McplingsError as error:
                self.result.value = render("problem", text=str(error))
