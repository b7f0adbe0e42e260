"""Approve and Decline buttons that a running cell can wait for."""

import asyncio
from contextlib import nullcontext
from typing import Any, Literal

import ipywidgets
from fastmcp.client.elicitation import ElicitResult
from IPython.core.getipython import get_ipython
from IPython.display import display
from mcp_types import ElicitRequestParams

from mcplings.notebook.html import bundle, render
from mcplings.notebook.saving import WAITING
from mcplings.notebook.views.stopping import Stopped, fail_running_cell, stoppable

PATIENCE_SECONDS = 240  # The finished gateway forgets a question after 300.
Outcome = Literal["approved", "declined", "unanswered", "unattended"]
WORDS: dict[Outcome, str] = {
    "approved": "✓ Approved.",
    "declined": "✗ Declined.",
    "unanswered": "✗ Not approved: there was no answer.",
    "unattended": "✗ Not approved: nobody is here to ask. In JupyterLab, Approve and Decline buttons appear here.",
}


async def ask_approval(
    question: str, *, seconds: float = PATIENCE_SECONDS, within: ipywidgets.Box | None = None
) -> Outcome:
    """Show the whole question, as text, and wait for a click. The buttons then give way to a record of the answer.

    It appears under the running cell, or at the end of the box `within`.
    """
    panel = ipywidgets.HTML(_view(question)["text/html"])
    buttons: dict[Outcome, ipywidgets.Button] = {
        "approved": ipywidgets.Button(description="Approve", button_style="success"),
        "declined": ipywidgets.Button(description="Decline"),
    }
    row = ipywidgets.HBox(list(buttons.values()))
    box = ipywidgets.VBox([panel, row])
    if within is None:
        view = box._repr_mimebundle_() | _view(question)
        shown = display(view, raw=True, display_id=True, metadata={WAITING: True})
        call = display(bundle(render("attention"), ""), raw=True, display_id=True) if somebody_is_there() else None
    else:
        within.children += (box,)
    outcome: Outcome = "unanswered"
    try:
        with stoppable("Stopped, so nothing was approved.") if within is None else nullcontext():
            outcome = await _first_click(buttons, seconds) if somebody_is_there() else "unattended"
    finally:  # Also when the cell is interrupted, so that no live button is left behind.
        record = _view(question, outcome)
        panel.value, box.children = record["text/html"], [panel]
        if within is None and shown:
            shown.update(record, raw=True)
            if call:
                call.update({"text/plain": ""}, raw=True)
        for widget in (row, *buttons.values()):
            widget.close()
    return outcome


async def approval_buttons(
    message: str, response_type: object, params: ElicitRequestParams, context: object, **options: Any
) -> ElicitResult[dict[str, bool]]:
    """An `elicitation_handler` for FastMCP's Client. Approve answers yes to the form's one field, if it has one.

    Two buttons cannot fill in any other form, so that is cancelled. `options` go to `ask_approval`.
    """
    schema = getattr(params, "requested_schema", None)
    fields = (schema or {}).get("properties", {})
    if schema is None or [field.get("type") for field in fields.values()] not in ([], ["boolean"]):
        return ElicitResult(action="cancel")
    try:
        outcome = await ask_approval(message, **options)
    except Stopped as stop:  # The server is told, and so can end the call in its own words.
        fail_running_cell(stop)
        outcome = "unanswered"
    if outcome == "approved":
        return ElicitResult(action="accept", content=dict.fromkeys(fields, True))
    return ElicitResult(action="decline" if outcome == "declined" else "cancel")


def somebody_is_there() -> bool:
    """A program that runs a notebook by itself tells the kernel that it takes no input."""
    kernel = getattr(get_ipython(), "kernel", None)
    return kernel is not None and kernel.get_parent().get("content", {}).get("allow_stdin", True)


async def _first_click(buttons: dict[Outcome, ipywidgets.Button], seconds: float) -> Outcome:
    loop = asyncio.get_running_loop()
    clicks: asyncio.Queue[Outcome] = asyncio.Queue()
    for outcome, button in buttons.items():
        button.on_click(lambda _, outcome=outcome: loop.call_soon_threadsafe(clicks.put_nowait, outcome))
    try:
        return await asyncio.wait_for(clicks.get(), seconds)
    except TimeoutError:
        return "unanswered"


def _view(question: str, outcome: Outcome | None = None) -> dict[str, str]:
    words = WORDS[outcome] if outcome else ""
    tone = "note" if outcome is None else "passed" if outcome == "approved" else "failed"
    return bundle(render("approval", question=question, outcome=words, tone=tone), f"{question}\n{words}")
