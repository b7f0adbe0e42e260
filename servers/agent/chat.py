"""The copilot's widgets. They know nothing of MCP or of models, and whatever they are given stays text."""

import asyncio
import html
from collections.abc import Callable
from typing import Literal

import ipywidgets as widgets

from agent.keys import without_keys
from agent.trace import printable

# Shorter than a call's time limit, which keeps running while a server's own question is open.
APPROVAL_SECONDS = 100
Colour = Literal["blue", "green", "orange", "purple"]
COLOURS: dict[Colour, str] = {"blue": "#3b82d6", "green": "#2e9e4f", "orange": "#e08a1e", "purple": "#9a5fd0"}


class Chat:
    """Make it on the event loop that is to run `on_send`."""

    def __init__(self, on_send: Callable[[str], None]) -> None:
        self._loop = asyncio.get_running_loop()
        self._title = widgets.HTML()
        self._log = widgets.VBox()
        self._entry = widgets.Text(placeholder="Ask, or type / for commands", layout={"flex": "1"})
        self._send = widgets.Button(description="Send", button_style="primary")
        self.picker = widgets.Dropdown(description="Attach", options=[("nothing", "")])
        row = widgets.HBox([self._entry, self._send])
        self.view = widgets.VBox([self._title, self._log, self.picker, row], layout={"padding": "8px"})
        self.set_title("Copilot")
        self.set_colour("blue")

        def submit() -> None:
            if self._entry.value.strip() and not self._send.disabled:
                text, self._entry.value = self._entry.value, ""
                on_send(text)

        # The page holds typing back while the kernel is busy, so the last letters can arrive after the click.
        self._send.on_click(lambda _: self._loop.call_soon_threadsafe(self._loop.call_later, 0.15, submit))
        # The Enter key. A change of value would not do, since leaving the box is one too.
        self._entry.on_msg(lambda _, content, __: content.get("event") == "submit" and self._send.click())

    def set_title(self, title: str) -> None:
        self._title.value = _html(title, "font-size: 1.3em; font-weight: bold")

    def set_colour(self, colour: Colour) -> None:
        self.view.layout.border = f"2px solid {COLOURS[colour]}"

    def set_busy(self, busy: bool) -> None:
        self._send.disabled, self._send.description = busy, "Working…" if busy else "Send"

    def close(self) -> None:
        self._entry.disabled = self._send.disabled = self.picker.disabled = True

    def say(self, who: str, text: str, is_code: bool = False) -> None:
        name = widgets.HTML(_html(who, "font-weight: bold"), layout={"flex": "0 0 110px"})
        body = widgets.HTML(_html(text, "font-family: monospace" if is_code else ""), layout={"flex": "1"})
        self._log.children += (widgets.HBox([name, body]),)

    async def ask(self, question: str) -> bool:
        """Wait for Approve or Decline. The buttons then give way to a record of the answer."""
        self.say("approval", question, is_code=True)
        approve = widgets.Button(description="Approve", button_style="success")
        decline = widgets.Button(description="Decline")
        clicks: asyncio.Queue[bool] = asyncio.Queue()
        for button in (approve, decline):  # While a cell is running, a click may arrive on another thread.
            button.on_click(lambda pressed: self._loop.call_soon_threadsafe(clicks.put_nowait, pressed is approve))
        row = widgets.HBox([approve, decline], layout={"margin": "4px 0 4px 114px"})
        self._log.children += (row,)
        approved, record = False, "✗ Not approved: there was no answer."
        try:
            approved = await asyncio.wait_for(clicks.get(), APPROVAL_SECONDS)
            record = "✓ Approved." if approved else "✗ Declined."
        except TimeoutError:
            pass
        finally:
            self._log.children = [each for each in self._log.children if each is not row]
            self.say("", record)
        return approved


def _html(text: str, style: str) -> str:
    """The classes keep MathJax from reading the stretch between two dollar signs as a formula."""
    style = f"white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.5; {style}"
    shown = html.escape(printable(without_keys(text)))
    return f'<div class="mathjax_ignore tex2jax_ignore" style="{style}">{shown}</div>'
