"""The templates, which escape whatever is put into them, and the way that a view is shown."""

import re
from typing import Any

import jinja2
from markupsafe import Markup, escape

from mcplings.verdict.text import printable


def prose(text: str) -> Markup:
    """Course text, in which `backticks` mark code and three of them fence a block."""
    html = re.sub(r"```\w*\n(.*?)\n?```", r"<pre>\1</pre>", str(escape(text)), flags=re.DOTALL)
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", html))


templates = jinja2.Environment(
    loader=jinja2.PackageLoader("mcplings.notebook"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters |= {"prose": prose, "printable": printable, "number": "{:g}".format}


def render(template: str, /, **values: Any) -> str:
    return templates.get_template(f"{template}.html").render(values)


def bundle(html: str, text: str) -> dict[str, str]:
    """For `display(..., raw=True)`: the text is for readers that do not draw HTML."""
    return {"text/html": html, "text/plain": text}
