"""Shows a learner's own widgets, with a still picture of them for a reader who has no kernel."""

import html
import re

import ipywidgets

from mcplings.notebook.views.output import show

CONTROL = "border: 1px solid #888888; border-radius: 2px; padding: 2px 12px; margin: 2px"


def show_widget(widget: ipywidgets.Widget) -> None:
    """The picture has boxes, HTML, buttons, text boxes and dropdowns, as they are now."""
    still = f'<div class="mathjax_ignore">{_draw(widget)}<small>Run the cell to use these controls.</small></div>'
    lines = html.unescape(re.sub(r"<[^>]*>", " ", still.replace("</div>", "\n"))).splitlines()
    show(still, "\n".join(" ".join(line.split()) for line in lines if line.strip()), widget)


def _draw(widget: ipywidgets.Widget) -> str:
    if isinstance(widget, ipywidgets.Box):
        style = "display: flex" if isinstance(widget, ipywidgets.HBox) else ""
        inside = "".join(map(_draw, widget.children))
    elif isinstance(widget, ipywidgets.HTML):
        style, inside = "margin: 2px", widget.value
    elif isinstance(widget, ipywidgets.Dropdown):
        style, inside = f"{CONTROL}; width: 18em", html.escape(f"{widget.description}: {widget.label} ▾")
    elif isinstance(widget, ipywidgets.Text):
        style, inside = f"{CONTROL}; width: 24em", html.escape(widget.value or widget.placeholder)
    else:
        style, inside = f"{CONTROL}; width: fit-content", html.escape(widget.description)
    layout = {name: getattr(widget.layout, name.replace("-", "_")) for name in ("flex", "padding", "border-left")}
    style += "".join(f"; {name}: {value}" for name, value in layout.items() if value)
    return f'<div style="{html.escape(style)}">{inside}</div>'
