"""A form made from a tool's schema, a Call button, and the result."""

import asyncio
import json
from contextlib import suppress
from typing import Any

import ipywidgets
from fastmcp.client.transports import ClientTransport
from mcp_types import Tool

from mcplings.base.errors import McplingsError, UsageError
from mcplings.notebook.html import render
from mcplings.notebook.views.connection import as_arguments, connect, find_tool, transport_of
from mcplings.notebook.views.fields import fields_of
from mcplings.notebook.views.form import BUTTON, LOOK, Group
from mcplings.notebook.views.output import clip, compact, pretty, show
from mcplings.notebook.views.result import call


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
    view = Playground(transport, client_options, tools, chosen)
    view.fill(sent or {})
    view.result.value = render("outcome", outcome=outcome) if outcome else ""
    fields = fields_of(chosen.input_schema)
    others = [each.name for each in tools if each is not chosen]
    values = {name: clip(compact(value), 500) for name, value in (sent or {}).items()}
    html = render("playground", tool=chosen, fields=fields, values=values, others=others, outcome=outcome)
    lines = [f"Playground: {chosen.name}", *(f"  {field.name}: {field.rules}" for field in fields)]
    show(html, "\n".join([*lines, str(outcome)] if outcome else lines), view.widget)


class Playground:
    def __init__(self, transport: ClientTransport, options: dict[str, Any], tools: list[Tool], chosen: Tool) -> None:
        self.transport, self.options, self.tools = transport, options, tools
        self.loop = asyncio.get_running_loop()
        self.picker = ipywidgets.Dropdown(
            description="Tool", options=[tool.name for tool in tools], value=chosen.name, **LOOK
        )
        self.about, self.body, self.result = ipywidgets.HTML(), ipywidgets.VBox(), ipywidgets.HTML()
        self.json = ipywidgets.Textarea(description="Arguments", rows=5, **LOOK)
        self.as_json = ipywidgets.Checkbox(description="Edit as JSON, to send anything", indent=False)
        self.button = ipywidgets.Button(description="Call", button_style="primary", layout=BUTTON | {"width": "90px"})
        self.busy = False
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
        self.body.children = [self.form.widget]
        self.result.value = ""

    def _switch(self) -> None:
        if self.as_json.value:
            self.json.value = pretty(self.form.get(), 44)
        else:
            with suppress(ValueError):  # The form then keeps what it had.
                self.form.set(json.loads(self.json.value))
        self.body.children = [self.json if self.as_json.value else self.form.widget]

    def _start(self) -> None:
        # The button stays enabled, or it would lose the keyboard's focus.
        if not self.busy:
            self.busy = True
            self.result.value = render("note", lines=["Calling…"])
            # JupyterLab may deliver a click on another thread, and an in-process server belongs to this loop.
            self.running = asyncio.run_coroutine_threadsafe(self._call(), self.loop)

    async def _call(self) -> None:
        try:
            tool, arguments = self.picker.value, self.arguments()
            async with connect(self.transport, self.options) as client:
                outcome = await call(client, tool, arguments)
            self.result.value = render("outcome", outcome=outcome)
        except McplingsError as error:
            self.result.value = render("problem", text=str(error))
        finally:
            self.busy = False
