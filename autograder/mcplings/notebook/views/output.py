"""How a view reaches the cell, and how much of a server's text it shows."""

import json
from typing import Any

import ipywidgets
from IPython.display import display

from mcplings.notebook.html import bundle
from mcplings.verdict.text import printable

MAX_TEXT = 10_000


def show(html: str, text: str, widget: ipywidgets.Widget | None = None) -> None:
    """One output: a live notebook draws the widget, and any other reader the HTML or the text."""
    live = widget._repr_mimebundle_() if widget else {}
    display(live | bundle(html, printable(text)), raw=True)


def clip(text: str, limit: int = MAX_TEXT) -> str:
    return text if len(text) <= limit else f"{text[:limit]}… ({len(text) - limit:,} more characters)"


def brief(text: str, limit: int = 90) -> str:
    """One short line."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def pretty(value: Any, width: int = 72, indent: str = "", used: int = 0) -> str:
    """Indented JSON in which whatever fits on a line stays on one, so that a schema fits on a screen."""
    line = compact(value)
    if not value or not isinstance(value, dict | list) or len(indent) + used + len(line) <= width:
        return line
    inner = indent + "  "
    if isinstance(value, dict):
        items = [(f"{compact(key)}: ", item) for key, item in value.items()]
    else:
        items = [("", item) for item in value]
    rows = ",\n".join(inner + label + pretty(item, width, inner, len(label)) for label, item in items)
    return f"{line[0]}\n{rows}\n{indent}{line[-1]}"


def as_call(tool: str, arguments: dict[str, Any]) -> str:
    return f"{tool}({', '.join(f'{name}={compact(value)}' for name, value in arguments.items())})"
